// All that a student has done, kept in the browser across reloads.

const FORMAT = 1;

/** Returns the state, and `save`. Where the browser allows no storage, it lasts until a reload. */
export function openProgress(key) {
  let state = { format: FORMAT, screen: 0 }, known = null;
  try {
    const stored = JSON.parse(known = localStorage.getItem(key));
    if (stored?.format === FORMAT) state = stored;
  } catch { /* Begin afresh. */ }

  // Once another tab has gone further, this one saves nothing, and catches up when it is used.
  function isBehind() {
    try {
      return localStorage.getItem(key) !== known;
    } catch {
      return false;
    }
  }
  for (const event of ["visibilitychange", "click", "keydown"]) {
    addEventListener(event, used => {
      if (document.hidden || !isBehind()) return;
      used.stopImmediatePropagation();
      location.reload();
    }, { capture: true });
  }

  function save() {
    if (isBehind()) return;
    try {
      const text = JSON.stringify(state);
      localStorage.setItem(key, text);
      known = text;
    } catch { /* Carry on without. */ }
  }
  return { state, save };
}
