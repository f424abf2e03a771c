// Running an experiment without freezing the page.
import { byId, pause } from "../../output/web/dom.js";
import { newSeed } from "./chance.js";
import { EXPERIMENTS } from "./experiments.js";

let workerUrl;

/** Null where workers are forbidden, as on some course sites. */
function newWorker() {
  try {
    const source = byId("worker").textContent;
    workerUrl ??= URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    return new Worker(workerUrl);
  } catch {
    return null;
  }
}

/** The experiment's next step, or null if the worker has failed. */
function askWorker(worker, job) {
  return new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => resolve(null);
    worker.postMessage(job);
  });
}

/**
 * Resolves with the last finding, or never if `signal` aborts. `onLook` gets each finding,
 * and the experiment waits for it.
 */
export async function run(settings, signal, onLook = () => {}) {
  const job = { kind: "duel", rules: "choose", seed: newSeed(), ...settings };
  const stepsInThisThread = EXPERIMENTS[job.kind](job);
  let worker = newWorker();
  let finding;
  try {
    while (true) {
      let step = worker && (await askWorker(worker, job));
      if (!step) {
        worker = null;
        await pause(0);
        step = stepsInThisThread.next();
      }
      if (signal.aborted) return new Promise(() => {});
      if (step.done) return finding;
      if (step.value) {
        finding = step.value;
        await onLook(finding);
      }
    }
  } finally {
    worker?.terminate();
  }
}
