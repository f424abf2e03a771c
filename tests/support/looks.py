"""What must be true of a page's looks, on any screen."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"

_LAYOUT_FAULTS = """() => {
  const all = (selector, within = document) =>
    [...within.querySelectorAll(selector)].filter(element => element.getClientRects().length);
  const box = element => element.getBoundingClientRect();
  const textBox = element => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  };
  const faults = [];
  for (const element of all("html, main"))
    if (element.scrollWidth > element.clientWidth + 1) faults.push(`${element.tagName} scrolls`);
  for (const element of all("button, input, .card, .label, .value, bdi"))
    if (box(element).left < -1 || box(element).right > innerWidth + 1)
      faults.push(`off the screen: ${element.outerHTML}`);
  for (const element of all("main .label, main bdi, .choice > span, main button:not(.slot)"))
    if (element.scrollWidth > element.clientWidth + 1) faults.push(`cut: ${element.textContent}`);
  for (const axis of all(".axis .track")) {
    const ticks = [...axis.children].map(textBox);
    if (ticks.some((tick, index) => index && tick.left < ticks[index - 1].right + 2))
      faults.push(`the axis runs together: ${axis.textContent}`);
  }
  for (const range of all(".range"))
    for (const dot of all(".dot", range.parentElement))
      if (box(range).height < box(dot).height + 2) faults.push("an interval is under its dot");
  const main = box(document.querySelector("main"));
  for (const card of all("button.slot[aria-disabled=false]"))
    if (box(card).bottom > main.bottom + 1) faults.push("a card to pick is out of view");
  return faults;
}"""
_SMALLEST_TEXT = """selector => Math.min(...[...document.querySelectorAll(selector)]
  .filter(element => element.getClientRects().length
    && [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim()))
  .map(element => parseFloat(getComputedStyle(element).fontSize)))"""


def layout_faults(tab):
    return tab.js(_LAYOUT_FAULTS)


def smallest_text(tab, selector):
    """In pixels."""
    return tab.js(_SMALLEST_TEXT, selector)


def accessibility_faults(tab):
    """What axe-core finds, in a tab of Chromium."""
    assert AXE.exists(), "these tests need axe-core, which `make test-extras` installs"
    if not tab.js("() => Boolean(window.axe)"):
        tab.page.add_script_tag(path=AXE)
    return tab.js(
        """async () => (await axe.run({ resultTypes: ["violations"] })).violations.flatMap(
          rule => rule.nodes.map(node => `${rule.id}: ${node.html} ${node.failureSummary}`))"""
    )
