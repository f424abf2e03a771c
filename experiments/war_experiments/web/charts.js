// Charts made of plain elements, so that their text is as large as the page's on any screen.
import { make, percent } from "./dom.js";

/** A bar for each { label, share, text, best }, where a share of 1 is the full width. */
export function bars(items) {
  return make("div.chart.bars", {}, items.map(({ label, share, text, best }) => make(
    best ? "div.row.best" : "div.row", {},
    make("span.label", {}, label),
    make("span.track", {}, make("span.bar", { style: `width: ${100 * share}%` })),
    make("span.value", {}, text),
  )));
}

/**
 * A dot and a line for each { label, score, low, high, best }, on a scale of 50% ± reach.
 * `margin` shades a band around 50%. Rows without a label are drawn thin.
 */
export function intervals(rows, { reach = 0.5, margin = 0, digits = 0 } = {}) {
  const at = score => Math.min(Math.max(50 + 50 * (score - 0.5) / reach, 0), 100);
  const span = (kind, low, high) => make(`span.${kind}`, { style: `left: ${at(low)}%; right: ${100 - at(high)}%` });
  const guides = () => [margin > 0 && span("band", 0.5 - margin, 0.5 + margin), span("fair", 0.5, 0.5)];
  const ends = [0.5 - reach, 0.5, 0.5 + reach].map(score => make("span", {}, `${+(100 * score).toFixed(1)}%`));
  const labelled = rows.some(row => row.label);
  return make(labelled ? "div.chart" : "div.chart.thin", {},
    rows.map(row => make(row.best ? "div.row.best" : "div.row", {},
      labelled && make("span.label", {}, row.label),
      make("span.track", {}, guides(), row.low != null && span("range", row.low, row.high),
        make("span.dot", { style: `left: ${at(row.score)}%` })),
      labelled && make("span.value", {}, percent(row.score, row.digits ?? digits)))),
    make("div.row.axis", { "aria-hidden": "true" }, labelled && make("span.label"),
      make("span.track", {}, ends), labelled && make("span.value")));
}

/** The smallest of a few round scales that holds all these intervals. */
export function reachFor(rows) {
  const farthest = Math.max(...rows.map(row => Math.max(0.5 - row.low, row.high - 0.5)));
  return [0.01, 0.02, 0.05, 0.1, 0.25].find(reach => reach >= farthest) ?? 0.5;
}
