// Following the service's events, for a view that keeps itself current.

import { ApiError, get } from "./api.js";

const WAIT_SECONDS = 25;
// A busy cloud has events all the time, and each reload costs the server something.
const PAUSE_MS = 3000;
const PAUSE_AFTER_FAILURE_MS = 10_000;

/**
 * Call `changed` after each write, until the view is left. Nothing is asked while the tab is hidden.
 * @param {() => Promise<unknown>} changed
 */
export async function followEvents(changed) {
  const leaving = new AbortController();
  const { signal } = leaving;
  addEventListener("view", () => leaving.abort(), { once: true });
  let after = "";
  let isBehind = false;
  while (!signal.aborted) {
    try {
      // Starting from now after each reload, and not from the last event, skips any backlog.
      after ||= (await get("/ext/events", {}, signal)).cursor;
      if (isBehind) await changed();
      const { events, cursor } = await get("/ext/events", { after, wait: WAIT_SECONDS }, signal);
      isBehind = events.length > 0;
      after = isBehind ? "" : cursor;
      await pause(isBehind ? PAUSE_MS / 10 : 1000);
      if (isBehind) await sinceLast(PAUSE_MS);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if ([401, 403].includes(error.status)) return;
      [after, isBehind] = ["", true];
      await pause(PAUSE_AFTER_FAILURE_MS);
    }
    while (document.hidden && !signal.aborted) await pause(1000);
  }
}

let lastReload = -Infinity;

/** @param {number} milliseconds */
async function sinceLast(milliseconds) {
  await pause(lastReload + milliseconds - performance.now());
  lastReload = performance.now();
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((done) => setTimeout(done, Math.max(0, milliseconds)));
}
