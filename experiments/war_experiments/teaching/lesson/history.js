// The browser's back and forward gestures, which turn one screen and do not leave the page.

/** `onStep` gets -1 or 1. Returns a function to call when the student goes on by a button. */
export function followGestures(onStep) {
  let depth = history.state?.depth ?? 0;

  function write(method) {
    try {
      history[method]({ depth }, "");
    } catch {
      /* Some iframes forbid changes to the history. */
    }
  }

  addEventListener("popstate", ({ state: entry }) => {
    const step = Math.sign(entry?.depth - depth);
    if (!step) return;
    depth = entry.depth;
    onStep(step);
  });
  write("replaceState");
  return () => {
    depth++;
    write("pushState");
  };
}
