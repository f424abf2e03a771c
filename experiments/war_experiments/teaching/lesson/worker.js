// Runs one experiment off the page's thread: one step per message. The first message is the job.
import { EXPERIMENTS } from "./experiments.js";

let steps;

onmessage = ({ data: job }) => {
  steps ??= EXPERIMENTS[job.kind](job);
  postMessage(steps.next());
};
