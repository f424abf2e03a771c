// Runs one experiment off the page's thread.
import { EXPERIMENTS } from "./experiments.js";

onmessage = ({ data: job }) => {
  for (const found of EXPERIMENTS[job.kind](job)) if (found) postMessage({ found });
  postMessage({ done: true });
};
