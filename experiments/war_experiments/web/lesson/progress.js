// All that a student has done, kept in the browser across reloads.

const FORMAT = 1;

/** Returns the state, and `save`. Where the browser allows no storage, it lasts until a reload. */
export function openProgress(key) {
  let state = { format: FORMAT, screen: 0 };
  try {
    const stored = JSON.parse(localStorage.getItem(key));
    if (stored?.format === FORMAT) state = stored;
  } catch { /* Begin afresh. */ }

  function save() {
    try {
      localStorage.setItem(key, JSON.stringify(state));
    } catch { /* Carry on without. */ }
  }
  return { state, save };
}
