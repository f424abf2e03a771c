// A long name gets smaller letters until it fits its row. No name is ever cut.
function fitNames() {
  const names = [...document.querySelectorAll("bdi")];
  const isTooHigh = (name) => name.offsetHeight > name.closest("li").clientHeight;
  for (const name of names) name.style.fontSize = "";
  for (let percent = 95; percent > 20; percent -= 5) {
    for (const name of names.filter(isTooHigh)) name.style.fontSize = `${percent}%`;
  }
}

fitNames();
addEventListener("resize", fitNames);
