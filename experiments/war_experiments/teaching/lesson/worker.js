// Runs one experiment off the page's thread: a step for each message, the first of which is the job.
import { EXPERIMENTS } from "./experiments.js";

let steps;

onmessage = ({ data: job }) => {
  steps ??= EXPERIMENTS[job.kind](job);
  postMessage(steps.next());
};
