// Calls to the JSON API. URLs are relative, so that the console also works below a proxy's prefix.

/** Longer than the server takes to give up. */
const TIMEOUT_MILLIS = 25_000;

/** The server did not answer at all, as opposed to answering with an error. */
export class Unreachable extends Error {}

/** The user has been dropped or has a new password, or the server has begun to ask for one. */
export class LoggedOut extends Error {}

/** The user lacks a right. Nothing was done. */
export class Forbidden extends Error {}

export async function call(path, query = {}, method = 'GET') {
  let response;
  let body;
  try {
    // The page's own address may have a user and a password in it, which fetch refuses.
    const url = new URL(`api/v1/${path}?${new URLSearchParams(query)}`, location.origin + location.pathname);
    response = await fetch(url, {
      method,
      headers: { 'X-Requested-By': 'console' },
      signal: AbortSignal.timeout(TIMEOUT_MILLIS),
    });
    body = await response.json(); // A proxy's error page fails here.
  } catch (cause) {
    throw new Unreachable('The server does not answer.', { cause });
  }
  if (response.status === 401) throw new LoggedOut('Your login has ended. Reload the page to log in again.');
  if (response.status === 403) throw new Forbidden(body.message);
  if (!response.ok) throw new Error(body.message);
  return body;
}
