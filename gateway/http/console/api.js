// The gateway's JSON API. The password lives in this page alone, so no other site can make the browser send it.

/** @typedef {Record<string, any>} Row */

export class Refusal extends Error {
  /** @param {number} status @param {Row} body */
  constructor(status, body) {
    super(body.reason_name ? `${body.error} (${body.reason_name.replace(/ \((\d+)\)/, ', $1')})` : body.error);
    this.status = status;
  }
}

export const session = { user: '', authorization: '', onRefused: () => {} };

/** @param {string} user @param {string} password */
export function signIn(user, password) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  Object.assign(session, { user, authorization: `Basic ${btoa(String.fromCharCode(...bytes))}` });
}

/** @param {string} method @param {string} path @param {Row} [query] @param {Row} [body] @returns {Promise<Row>} */
export async function call(method, path, query = {}, body = undefined) {
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(query)}`, {
    method,
    headers: { 'Content-Type': 'application/json', 'X-Requested-With': 'console', Authorization: session.authorization },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error('The gateway does not answer.');
  });
  const answer = await response.json();
  if (response.status === 401) session.onRefused();
  if (!response.ok) throw new Refusal(response.status, answer);
  return answer;
}

/** @param {string} path @param {Row} [query] */
export const get = (path, query) => call('GET', path, query);
