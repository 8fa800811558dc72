// Requests to the gateway. The password lives in this page alone, so no other site can make the browser send it.

/** @typedef {Record<string, any>} Row */

export class Refusal extends Error {
  /** @param {number} status @param {Row} body */
  constructor(status, body) {
    super(body.reason_name ? `${body.error} (${body.reason_name.replace(/ \((\d+)\)/, ', $1')})` : body.error);
    this.status = status;
  }
}

export class Silence extends Error {}

export const session = {
  authorization: '',
  /** As the gateway last described it. @type {Row | undefined} */
  state: undefined,
  /** @type {(refusal: Refusal) => void} */
  onRefused: () => {},
};

/** @param {string} user @param {string} password */
export const credentials = (user, password) =>
  `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)))}`;

/**
 * @param {string} method @param {string} path Below api/v1, unless it starts with console/.
 * @param {Row} [query] @param {Row} [body] @param {{authorization?: string, timeoutMs?: number}} [options]
 * @returns {Promise<Row>}
 */
export async function call(method, path, query = {}, body = undefined, options = {}) {
  const { authorization = session.authorization, timeoutMs = 35_000 } = options;
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  let response, answer;
  try {
    response = await fetch(`${path.startsWith('console/') ? '' : 'api/v1/'}${path}?${new URLSearchParams(given)}`, {
      method,
      headers: { 'Content-Type': 'application/json', 'X-Requested-With': 'console', Authorization: authorization },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    });
    answer = await response.json();
  } catch {
    throw new Silence(`The gateway does not answer.${method === 'GET' ? '' : ' It may yet do what you asked, so look before you ask again.'}`);
  }
  if (response.ok) return answer;
  const refusal = new Refusal(response.status, answer);
  if (response.status === 401 && authorization === session.authorization) session.onRefused(refusal);
  throw refusal;
}

/** @param {string} path @param {Row} [query] */
export const get = (path, query) => call('GET', path, query);

/** Each page of a listing in turn. @param {string} path @param {Row} query */
export async function* pagesOf(path, query) {
  for (let start = query.start; start !== null;) {
    const page = await get(path, { ...query, start });
    yield page;
    start = page.next ?? null;
  }
}

/** So many rows of DISPLAY, if there are that many. @param {string} type @param {Row} query */
export async function display(type, query, wanted = 100) {
  /** @type {Row[]} */
  const rows = [];
  for await (const page of pagesOf(`objects/${type}`, { ...query, limit: Math.min(wanted + 1, 1000) })) {
    if (rows.push(...page.rows) > wanted) break;
  }
  return { rows: rows.slice(0, wanted), hasMore: rows.length > wanted };
}
