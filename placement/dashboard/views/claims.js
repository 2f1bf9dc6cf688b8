// Claims, with their time left.

import { asked, href, isFiltered } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, held } from "../lib/format.js";
import { releaseClaim } from "../parts/actions.js";
import {
  ago,
  badge,
  blank,
  button,
  consumerLink,
  heading,
  hostLink,
  hostLinks,
  shortLink,
  timeLeft,
} from "../parts/basics.js";
import { projectLink } from "../parts/consumers.js";
import { choiceField, filters, textField } from "../parts/forms.js";
import { abridged, PAGE, paged, table } from "../parts/lists.js";
import { region } from "../parts/region.js";

/** @type {Record<Api.Claim["state"], import("../parts/basics.js").Tone>} The ended are plain. */
const TONES = {
  held: "info",
  moving: "warn",
  confirmed: "good",
  expired: "plain",
  released: "plain",
};

/** @type {import("../parts/lists.js").Column<Api.Claim>[]} */
const CLAIMS = [
  {
    title: "Claim",
    kind: "lead",
    cell: ({ uuid }) => shortLink(uuid, href("claims", { claim: uuid })),
  },
  {
    title: "State",
    cell: ({ state, expires_at }) =>
      h("span.row", badge(TONES[state], state), expires_at && timeLeft(expires_at)),
  },
  { title: "Project", cell: ({ project_id }) => projectLink(project_id) },
  { title: "On", cell: ({ members }) => hostLinks(members.map(({ host }) => host)) },
  {
    title: "Claimed",
    kind: "wide",
    cell: ({ members }) => [
      held(members.flatMap(({ allocations }) => Object.values(allocations))),
      h("small", counted(members.length, "member")),
    ],
  },
  { title: "Made", cell: ({ created_at }) => ago(created_at) },
  {
    title: "Action",
    kind: "action",
    cell: (claim) =>
      TONES[claim.state] !== "plain" && button("Release", () => releaseClaim(claim), "small"),
  },
];

/** @type {import("../parts/lists.js").Column<Api.Claim["members"][0]>[]} */
const MEMBERS = [
  {
    title: "Member",
    kind: "lead",
    cell: ({ consumer, detached }) =>
      h("span.row", consumerLink(consumer), detached && badge("plain", "detached")),
  },
  { title: "On", cell: ({ host }) => hostLink(host) },
  { title: "Claimed", kind: "wide", cell: ({ allocations }) => held(Object.values(allocations)) },
];

export default function claims() {
  const { claim } = asked("claim");
  if (claim) return [heading("Claim", h("span.id", claim)), region(() => oneClaim(claim))];
  const list = region(() =>
    paged({
      fetch: (page) => get("/ext/claims", { ...asked("state", "project_id"), ...page }),
      key: "claims",
      show: (/** @type {Api.Claim[]} */ found) => table(CLAIMS, found),
      empty: blank("claims", "No claims", [
        isFiltered("state", "project_id") ? "None match. " : "None has been made. ",
        "Make one with ",
        h("code", "placement claim"),
        ".",
      ]),
    }),
  );
  const states = Object.keys(TONES).map(
    (state) => /** @type {[string, string]} */ ([state, state]),
  );
  const fields = [
    textField("project_id", "Project", "Any"),
    choiceField("state", "State", [["", "Any"], ...states]),
  ];
  return [
    heading("Claims", "Capacity that was chosen and taken in one step"),
    h("div.card", filters(fields, list), list),
  ];
}

/** @param {string} uuid */
async function oneClaim(uuid) {
  /** @type {Api.Claim} */
  const claim = await get(`/ext/claims/${encodeURIComponent(uuid)}`);
  const members = abridged(claim.members, (rows) => table(MEMBERS, rows), PAGE);
  return h("div.stack", h("div.card", table(CLAIMS, [claim])), h("div.card", members));
}
