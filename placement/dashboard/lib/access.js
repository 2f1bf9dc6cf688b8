// What the token may use, so that the page offers nothing that would be refused.

import { get } from "./api.js";
import { token } from "./session.js";

/** The route without which a view shows nothing. */
const NEEDS = {
  overview: "GET /ext/consumers",
  hosts: "GET /ext/hosts",
  headroom: "GET /ext/headroom",
  survival: "GET /ext/survival",
  plans: "POST /ext/drain",
  explain: "POST /ext/explain",
  refusals: "GET /ext/refusals",
  consumers: "GET /ext/consumers",
  claims: "GET /ext/claims",
  quotas: "GET /ext/quotas",
  audit: "GET /ext/audit",
  history: "GET /ext/history",
};

/** Each is a path, a title, an icon and a module in `views`. */
export const SECTIONS = /** @type {(keyof NEEDS)[]} */ (Object.keys(NEEDS));

/** @type {{ token: string | null, offers?: Api.Offers }} */
let known = { token: null };

/** Ask once for each token. If that fails, everything is offered, and the server decides. */
export async function learnAccess() {
  if (known.token === token()) return;
  const asking = (known = { token: token(), offers: /** @type {Api.Offers=} */ (undefined) });
  if (!asking.token) return;
  try {
    asking.offers = await get("/ext");
  } catch (error) {
    if (Object(error).status !== 403) asking.token = null;
  }
}

/** @param {string} route Such as `DELETE /ext/claims/{uuid}`. */
export function access(route) {
  const [wanted, end] = route.split(" ");
  const offer = known.offers?.routes.find(
    ({ method, path }) => method === wanted && path.endsWith(end),
  );
  return offer?.access ?? "all";
}

/** @param {string} route */
export function may(route) {
  return access(route) !== "none";
}

/** @param {string} address As `href` makes it. */
export function mayOpen(address) {
  const section = SECTIONS.find((each) => address.startsWith(`#/${each}`));
  return !section || may(NEEDS[section]);
}

/** The project, if the token sees no other. */
export function onlyProject() {
  return access(NEEDS.consumers) === "own_project" ? known.offers?.project_id : null;
}
