// A request to the room's server, from a phone or from the projector.

/** Resolves with `read(response)`. Rejects if the request and the read exceed `patienceMs`. */
export async function callApi({ method, path, token, content, patienceMs }, read) {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), patienceMs);
  try {
    const response = await fetch(`api/${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify(content),
      signal: limit.signal,
    });
    return await read(response);
  } finally {
    clearTimeout(timer);
  }
}
