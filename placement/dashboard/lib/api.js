// Calls to the public API, which is wherever the dashboard's folder is.

import { queryString } from "./address.js";
import { dropToken, token } from "./session.js";

const ROOT = new URL("../..", import.meta.url).href.replace(/\/$/, "");
const TIMEOUT_MS = 60_000;
export const LONGEST_PAGE = 1000;
let clockSkew = 0;

export class ApiError extends Error {
  /** @param {number} status 0 if nothing answered. @param {string} detail @param {string} [code] */
  constructor(status, detail, code) {
    super(detail);
    this.status = status;
    this.isStale = code === "placement.concurrent_update";
    this.isOutage = [0, 502, 503, 504].includes(status);
  }
}

/** The server's time in milliseconds, which decides when a claim expires. */
export function now() {
  return Date.now() + clockSkew;
}

/**
 * @template {keyof Api.Get} Path
 * @param {Path} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api.Get[Path]>}
 */
export function get(path, query = {}, signal = undefined) {
  return send("GET", path + queryString(query), undefined, undefined, signal);
}

/**
 * @template {keyof Api.Post} Path
 * @param {Path} path
 * @param {object} body
 * @param {Query} [query]
 * @returns {Promise<Api.Post[Path]>}
 */
export function post(path, body, query = {}) {
  return send("POST", path + queryString(query), body);
}

/**
 * All pages of a list.
 * @template {keyof Api.Get} Path
 * @param {Path} path
 * @param {Query} [query]
 */
export async function every(path, query = {}) {
  /** @type {Api.Get[Path][]} */
  const pages = [];
  for (let marker = /** @type {string | null} */ (""); marker !== null;) {
    const page = await get(path, { ...query, limit: LONGEST_PAGE, marker });
    pages.push(page);
    marker = markerOf(/** @type {Page} */ (page));
  }
  return pages;
}

/** Where the next page starts, or null. @param {Page} page */
export function markerOf({ next }) {
  return next && new URLSearchParams(next.split("?")[1]).get("marker");
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function send(method, path, body, microversion = "1.39", signal = undefined) {
  const sentToken = token() ?? "";
  let response, text;
  try {
    response = await fetch(ROOT + path, {
      method,
      headers: {
        Accept: "application/json",
        "OpenStack-API-Version": `placement ${microversion}`,
        "X-Auth-Token": sentToken,
        ...(body && { "Content-Type": "application/json" }),
      },
      body: body && JSON.stringify(body),
      cache: "no-store",
      redirect: "error", // The token would go along.
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    noteClock(response);
    text = await response.text();
  } catch {
    throw new ApiError(0, "No answer came from the server.");
  }
  if (response.ok) return text ? JSON.parse(text) : null;
  if (response.status === 401 && sentToken === (token() ?? "")) dropToken();
  throw refusal(response.status, text);
}

/** @param {Response} response */
function noteClock(response) {
  const skew = Date.parse(response.headers.get("Date") ?? "") - Date.now();
  // The header has whole seconds, so a small difference says nothing.
  clockSkew = Math.abs(skew) > 3000 ? skew : 0;
}

/** @param {number} status @param {string} text */
function refusal(status, text) {
  try {
    const { detail, code } = JSON.parse(text).errors[0];
    // The standard API puts a stock sentence before the cause.
    return new ApiError(status, detail.replace(/^[^\n]*\n\n/, "").trim(), code);
  } catch {
    return new ApiError(status, `The server answered ${status}.`);
  }
}
