// Claims, with their time left: the queue, bookings on a timeline, and the list of all.

import { may, onlyProject } from "../lib/access.js";
import { asked, href, isFiltered } from "../lib/address.js";
import { every, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, held, number } from "../lib/format.js";
import {
  ago,
  badge,
  blank,
  card,
  consumerLink,
  heading,
  hostLink,
  hostLinks,
  link,
  shortLink,
  timeLeft,
} from "../parts/basics.js";
import { projectLink } from "../parts/consumers.js";
import { choiceField, filters, textField } from "../parts/forms.js";
import { abridged, PAGE, paged, table } from "../parts/lists.js";
import { region } from "../parts/region.js";
import { releaseClaimButton } from "../parts/releases.js";
import { timeline } from "../parts/timeline.js";

/** @template Row @typedef {import("../parts/lists.js").Column<Row>} Column */

/** @type {Record<Claim["state"], import("../parts/basics.js").Tone>} */
const TONES = {
  queued: "warn",
  booked: "info",
  held: "info",
  moving: "warn",
  confirmed: "good",
  expired: "plain",
  released: "plain",
};

/** @type {Column<Claim>} */
const PROJECT = { title: "Project", cell: ({ project_id }) => projectLink(project_id) };
/** @type {Column<Claim>} */
const ACTION = { title: "Action", kind: "action", cell: releaseClaimButton };

/** @type {Column<Claim>[]} */
const CLAIMS = [
  { title: "Claim", kind: "lead", cell: claimLink },
  { title: "State", cell: stateOf },
  PROJECT,
  { title: "On", cell: hostsOf },
  {
    title: "Claimed",
    kind: "wide",
    cell: (claim) => [amounts(claim), h("small", counted(claim.member_count, "member"))],
  },
  { title: "Made", cell: ({ created_at }) => ago(created_at) },
  ACTION,
];

/** @type {Column<Claim>[]} */
const QUEUE = [
  { title: "Claim", kind: "lead", cell: claimLink },
  { title: "Position", cell: ({ position }) => position && number(position) },
  PROJECT,
  { title: "Priority", cell: ({ priority }) => priority },
  { title: "Promised", kind: "wide", cell: (claim) => [amounts(claim), " ", hostsOf(claim)] },
  { title: "Joined", cell: ({ created_at }) => ago(created_at) },
  {
    title: "Expected start",
    cell: ({ expected_start }) =>
      expected_start ? ago(expected_start) : h("span.muted", "not known"),
  },
  ACTION,
];

/** @type {Column<Claim["members"][0]>[]} */
const MEMBERS = [
  {
    title: "Member",
    kind: "lead",
    cell: ({ consumer, detached, outcome, lost }) =>
      h(
        "span.row",
        consumerLink(consumer),
        lost ? badge("bad", "lost") : detached && badge("plain", "detached"),
        outcome && badge("plain", outcome),
      ),
  },
  { title: "On", cell: ({ host }) => hostLink(host) },
  {
    title: "Claimed",
    kind: "wide",
    cell(member) {
      const lacking = held(Object.values(member.lacking ?? {}));
      return [held(placeOf(member)), lacking && h("small", `Others still use ${lacking}`)];
    },
  },
];

export default function claims() {
  const { claim } = asked("claim");
  if (claim) return [heading("Claim", h("span.id", claim)), region(() => oneClaim(claim))];
  const promises = region(promised);
  const list = region(() => claimTable(asked("state", "project_id")));
  const states = Object.keys(TONES).map(
    (state) => /** @type {[string, string]} */ ([state, state]),
  );
  const fields = [
    !onlyProject() && textField("project_id", "Project", "Any"),
    choiceField("state", "State", [["", "Any"], ...states]),
  ];
  return [
    heading("Claims", "Capacity that is taken, booked or waited for"),
    promises,
    card("Every claim", [filters(fields, list, promises), list]),
  ];
}

/** @param {Query} query @param {number} [limit] */
export function claimTable(query, limit) {
  return paged(
    {
      fetch: (page) => get("/ext/claims", { ...query, ...page }),
      key: "claims",
      show: (/** @type {Claim[]} */ found) => table(CLAIMS, found),
      empty: blank("claims", "No claims", [
        isFiltered("state", "project_id") ? "None match. " : "None has been made. ",
        may("PUT /ext/claims/{uuid}") && ["Make one with ", h("code", "placement claim"), "."],
      ]),
    },
    limit,
  );
}

async function promised() {
  const [queued, ...others] = await Promise.all(
    ["queued", "booked", "held"].map(async (state) =>
      (await every("/ext/claims", { ...asked("project_id"), state })).flatMap(
        (page) => page.claims,
      ),
    ),
  );
  const timed = others.flat().filter(({ end }) => end);
  if (!queued.length && !timed.length) return null;
  queued.sort((a, b) => Number(a.position) - Number(b.position));
  const title = (/** @type {Claim} */ claim) => [
    h(
      "span.row",
      claimLink(claim),
      badge(TONES[claim.state], claim.state),
      projectLink(claim.project_id),
    ),
    h("span.row", amounts(claim), " on ", hostsOf(claim)),
  ];
  return h(
    "div.stack",
    queued.length > 0 &&
      card(
        "Queue",
        abridged(queued, (rows) => table(QUEUE, rows)),
      ),
    timed.length > 0 && card("Bookings", timeline(timed, title)),
  );
}

/** @param {Claim} claim */
function claimLink({ uuid, name }) {
  const address = href("claims", { claim: uuid });
  return name ? link("a.name", { href: address, title: uuid }, name) : shortLink(uuid, address);
}

/** @param {Claim} claim */
function stateOf({ state, expires_at, start, position, failure }) {
  let when = expires_at && timeLeft(expires_at);
  if (state === "booked" && start) when = timeLeft(start, "until it starts");
  return [
    h(
      "span.row",
      badge(failure ? "bad" : TONES[state], state),
      state === "queued" ? `position ${position}` : when,
    ),
    failure && h("small", `It never started. ${failure}`),
  ];
}

/** @param {Claim} claim */
function hostsOf({ members }) {
  return hostLinks(members.map(({ host }) => host));
}

/** @param {Claim["members"][0]} member */
function placeOf({ allocations, promised }) {
  return Object.values(promised ?? allocations);
}

/** @param {Claim} claim */
function amounts({ members }) {
  return held(members.flatMap(placeOf));
}

/** @param {string} uuid */
async function oneClaim(uuid) {
  const claim = await get(`/ext/claims/${encodeURIComponent(uuid)}`);
  const members = abridged(claim.members, (rows) => table(MEMBERS, rows), PAGE);
  return h(
    "div.stack",
    h("div.card", table(CLAIMS, [claim])),
    claim.members.length > 0 && h("div.card", members),
  );
}
