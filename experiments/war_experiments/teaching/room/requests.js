// The teacher's requests to the server.
import { callApi } from "../../output/web/api.js";

const PATIENCE_MS = 6000;
const NO_ANSWER =
  "The server does not answer. Close its terminal, and run the same command in a new one.";

/** The secret comes in the link, and is removed from the address bar at once. */
export function takeSecret() {
  if (location.hash) sessionStorage.setItem("war-teacher", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}

/** Resolves with { content }, a Blob, or with { error, isRefused }. */
export async function call(method, path, content) {
  try {
    const token = sessionStorage.getItem("war-teacher");
    return await callApi({ method, path, token, content, patienceMs: PATIENCE_MS }, readReply);
  } catch {
    return { error: NO_ANSWER };
  }
}

async function readReply(response) {
  return response.ok
    ? { content: await response.blob() }
    : { ...(await response.json()), isRefused: response.status === 403 };
}
