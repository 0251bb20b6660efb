// Calls to the JSON API. URLs are relative, so that the console also works below a proxy's prefix.

/** Longer than the server takes to give up. */
const TIMEOUT_MILLIS = 25_000;

/** The server did not answer at all, as opposed to answering with an error. */
export class Unreachable extends Error {}

export async function call(path, query = {}, method = 'GET') {
  let response;
  let body;
  try {
    response = await fetch(`api/v1/${path}?${new URLSearchParams(query)}`, {
      method,
      headers: { 'X-Requested-By': 'console' },
      signal: AbortSignal.timeout(TIMEOUT_MILLIS),
    });
    body = await response.json(); // A proxy's error page fails here.
  } catch (cause) {
    throw new Unreachable('The server does not answer.', { cause });
  }
  if (!response.ok) throw new Error(body.message);
  return body;
}
