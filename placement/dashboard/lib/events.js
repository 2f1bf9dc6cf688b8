// Following the service's events, for a view that keeps itself current.

import { ApiError, get } from "./api.js";

const WAIT_SECONDS = 25;
// A server that hangs must not pass for one with no news.
const PATIENCE_MS = (WAIT_SECONDS + 10) * 1000;
// A busy cloud has events all the time, and each reload costs the server something.
const PAUSE_MS = 3000;

/**
 * Call `changed` after each write, and when the server goes or comes back, until the view is
 * left. Nothing is asked while the tab is hidden.
 * @param {() => Promise<unknown>} changed
 * @returns {Promise<unknown>} Load the view after this, so that no write falls between the two.
 */
export function followEvents(changed) {
  const leaving = new AbortController();
  addEventListener("view", () => leaving.abort(), { once: true });
  const first = get("/ext/events", {}, leaving.signal);
  follow(first, changed, leaving.signal);
  return first.catch(() => undefined);
}

/** @param {Promise<Api.Events>} first @param {() => Promise<unknown>} changed @param {AbortSignal} left */
async function follow(first, changed, left) {
  /** @param {Query} query */
  const ask = (query) =>
    get("/ext/events", query, AbortSignal.any([left, AbortSignal.timeout(PATIENCE_MS)]));
  let after = await first.then(
    ({ cursor }) => cursor,
    () => "",
  );
  let [isAway, reloaded] = [!after, -Infinity];
  while (!left.aborted) {
    try {
      if (!after) {
        await pause(Math.max(PAUSE_MS / 10, reloaded + PAUSE_MS - performance.now()));
        reloaded = performance.now();
        // Starting from now after each reload, and not from the last event, skips any backlog.
        after = (await ask({})).cursor;
        isAway = false;
        await changed();
      }
      const { events, cursor } = await ask({ after, wait: WAIT_SECONDS });
      after = events.length ? "" : cursor;
      if (after) await pause(1000);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (left.aborted || [401, 403].includes(error.status)) return;
      if (!isAway) await changed();
      [after, isAway] = ["", true];
    }
    while (document.hidden && !left.aborted) await pause(1000);
  }
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((done) => setTimeout(done, milliseconds));
}
