// All that a student has done, kept in the browser across reloads.

const FORMAT = 1;

/** Returns the state, and `save`. Where the browser allows no storage, it lasts until a reload. */
export function openProgress(key) {
  let state = { format: FORMAT, screen: 0 }, known = null;
  try {
    const stored = JSON.parse(known = localStorage.getItem(key));
    if (stored?.format === FORMAT) state = stored;
  } catch { /* Begin afresh. */ }

  function save() {
    try {
      if (localStorage.getItem(key) === known) {
        const text = JSON.stringify(state);
        localStorage.setItem(key, text);
        known = text;
      } else if (!document.hidden) location.reload(); // Another tab has gone further.
    } catch { /* Carry on without. */ }
  }
  addEventListener("visibilitychange", save);
  return { state, save };
}
