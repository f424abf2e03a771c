// Running an experiment without freezing the page.
import { newSeed } from "./chance.js";
import { EXPERIMENTS } from "./experiments.js";

let workerUrl;

/** Resolves with the last finding, unless `signal` aborts it. `onLook` gets each finding. */
export function run(job, signal, onLook = () => {}) {
  const seeded = { kind: "duel", rules: "choose", seed: newSeed(), ...job };
  return new Promise(resolve => {
    let last;
    const hear = ({ found, done }) => {
      if (signal.aborted) return;
      if (done) resolve(last);
      else if (found) onLook(last = found);
    };
    // Some course sites forbid workers. Then the work is done here, in slices.
    const inSlices = (steps = EXPERIMENTS[seeded.kind](seeded)) => {
      const { value, done } = steps.next();
      hear({ found: value, done });
      if (!done && !signal.aborted) setTimeout(inSlices, 0, steps);
    };
    try {
      workerUrl ??= URL.createObjectURL(new Blob([document.getElementById("worker").textContent], { type: "text/javascript" }));
      const worker = new Worker(workerUrl);
      worker.onerror = () => inSlices();
      worker.onmessage = ({ data }) => {
        if (data.done) worker.terminate();
        hear(data);
      };
      signal.addEventListener("abort", () => worker.terminate());
      worker.postMessage(seeded);
    } catch {
      inSlices();
    }
  });
}
