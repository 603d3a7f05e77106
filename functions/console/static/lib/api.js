import { fieldOf, parse } from "./json.js";
import { lock } from "./lock.js";
import { settings, token } from "./session.js";

/** An answer of the API that is not a success; status 0 if there was none. */
export class ApiError extends Error {
  /** @param {number} status @param {string} detail @param {string} [code] names the cause; the text is only for people */
  constructor(status, detail, code = "") {
    super(detail);
    this.status = status;
    this.code = code;
  }

  /** Whether the request is known to have changed nothing. After any other error it may have. */
  get refused() {
    return this.status >= 400 && this.status < 500;
  }
}

/** A template tag for addresses, which percent-encodes each value. @param {TemplateStringsArray} parts @param {(string | number)[]} values */
export const route = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** @param {string} path @param {Query} query empty values are left out */
export function withQuery(path, query) {
  const text = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []))).toString();
  return text ? `${path}?${text}` : path;
}

/** @param {string} method @param {string} address @param {unknown} [body] @param {Record<string, string>} [headers] */
async function request(method, address, body, headers) {
  /** @param {string | null} bearer */
  const attempt = (bearer) => fetch(address, {
    method,
    body: body === undefined ? null : JSON.stringify(body),
    headers: { ...headers, ...(body !== undefined && { "Content-Type": "application/json" }), ...(bearer && { Authorization: `Bearer ${bearer}` }) },
  }).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });

  const first = await token();
  let response = await attempt(first);
  if (response.status === 401) {
    const renewed = await token(first);
    if (renewed && renewed !== first) response = await attempt(renewed);
  }
  if (response.status === 401) lock("refused");
  if (!response.ok) {
    const problem = await response.json().catch(() => null);
    // API Gateway's own refusals have a message instead of a detail.
    const detail = fieldOf(problem, "detail") ?? fieldOf(problem, "message") ?? `The server answered ${response.status}.`;
    throw new ApiError(response.status, String(detail), String(fieldOf(problem, "code") ?? ""));
  }
  return response;
}

/** @param {Parameters<typeof request>} what */
const send = async (...what) => parse((await (await request(...what)).text()) || "null");

/** @template T @param {string} path @param {Query} [query] */
export const get = (path, query = {}) => /** @type {Promise<T>} */ (send("GET", settings.api_base + withQuery(path, query)));

/** @template T @param {string} path @param {unknown} [body] @param {Record<string, string>} [headers] */
export const post = (path, body, headers) => /** @type {Promise<T>} */ (send("POST", settings.api_base + path, body, headers));

/** @param {string} path */
export const remove = (path) => send("DELETE", settings.api_base + path);

/** @param {ValueRef} ref */
export const loadRef = (ref) => send("GET", ref.$ref);

/** @param {string} run @param {string} name */
export const loadFile = async (run, name) => (await request("GET", settings.api_base + route`/runs/${run}/files/${name}`)).blob();

const MAX_REQUESTS = 20;

/**
 * Reads up to `count` items of a list. Pages may be short, so it follows the cursor, but not for ever.
 * @template T @param {string} path @param {Query} query @param {number} count @returns {Promise<Page<T>>}
 */
export async function list(path, query, count) {
  /** @type {Page<T>} */
  const all = { items: [], next: null };
  for (let requests = 0; requests < MAX_REQUESTS; requests++) {
    /** @type {Page<T>} */
    const page = await get(path, { ...query, cursor: all.next ?? query.cursor, limit: Math.min(count - all.items.length, 1000) });
    all.items.push(...page.items);
    all.next = page.next;
    if (!page.next || all.items.length >= count) break;
  }
  return all;
}
