// The overview of a token that sees only its own project.

import { may } from "../lib/access.js";
import { href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, held } from "../lib/format.js";
import { blank, card, heading, link } from "../parts/basics.js";
import { region } from "../parts/region.js";
import { roomCard } from "../parts/room.js";
import { claimTable } from "./claims.js";
import { quotaMeters } from "./quotas.js";
import { refusalList } from "./refusals.js";

const ROWS = 5;

/** @param {string} project_id */
export default function project(project_id) {
  const all = (/** @type {string} */ view) => link("a", { href: href(view) }, `All ${view}`);
  return [
    heading(project_id, "What this project holds, and may still claim"),
    h(
      "div.columns.even",
      h(
        "div.stack",
        card("In use", region(holdings), all("consumers")),
        may("GET /ext/quotas") &&
          card(
            "Quota",
            region(() => quota(project_id)),
          ),
      ),
      may("POST /ext/fit") && roomCard(async () => {}),
    ),
    may("GET /ext/claims") &&
      card(
        "Claims",
        region(() => claimTable({}, ROWS)),
        all("claims"),
      ),
    may("GET /ext/refusals") &&
      card(
        "Refusals",
        region(() => refusalList(undefined, ROWS)),
        all("refusals"),
      ),
  ];
}

async function holdings() {
  const { usages } = await get("/ext/consumers/summary");
  if (!usages.length) return blank("empty", "Nothing is held", "The project has no consumer.");
  const count = usages.reduce((sum, { consumers }) => sum + consumers, 0);
  return h("p.padded", h("b", counted(count, "consumer")), `, with ${held(usages)}`);
}

/** @param {string} project_id */
async function quota(project_id) {
  const [found] = (await get("/ext/quotas", { project_id })).quotas;
  return h("div.padded", found ? quotaMeters(found) : h("p.muted", "The project has no limits."));
}
