// What has gone wrong, and where the books differ from Nova. The server reads and judges the lists.

import { ApiError, get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { blank, card, heading, notice } from "../parts/basics.js";
import { findingList, noFindings, uncheckedList } from "../parts/findings.js";
import { field } from "../parts/forms.js";
import { paged } from "../parts/lists.js";
import { region, reload } from "../parts/region.js";

const LISTS = {
  servers: ["Live consumers", "server list --all-projects --long"],
  deleted_servers: ["Deleted servers", "server list --all-projects --deleted"],
  migrations: ["Migrations", "--os-compute-api-version 2.59 server migration list"],
  hypervisors: ["Hypervisors", "hypervisor list"],
};
const WHOLE = "These lists are whole";

/** @typedef {Api.Get["/ext/audit"] & Partial<Api.Post["/ext/audit"]>} Audit */

/**
 * What the form held when it was sent, until it is edited. It outlasts the view, so that a finding
 * can be followed and come back from.
 * @type {{ lists: Record<string, string>, hours: number, allow_omitted: boolean, at: number } | undefined}
 */
let compared;
addEventListener("session", () => (compared = undefined));

export default function audit() {
  const areas = Object.keys(LISTS).map((name) =>
    h(
      "textarea",
      { name, rows: name === "servers" ? 4 : 2, required: name === "servers" },
      compared?.lists[name],
    ),
  );
  const noMigrations = h("input", { type: "checkbox", checked: compared?.lists.migrations === "" });
  const areWhole = h("input", { type: "checkbox", checked: compared?.allow_omitted });
  const hours = h("input", {
    type: "number",
    min: 0,
    value: compared?.hours ?? 24,
    required: true,
  });
  const problem = h("div", { role: "alert" });
  const list = region(() => paged({ fetch, key: "findings", show, empty }));
  let pastedAt = compared?.at ?? Date.now();

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const given = areas.filter(({ value }) => value.trim()).map(({ name, value }) => [name, value]);
    // A box left empty does not say that there are none, and a migration looks just like a leak.
    const lists = { ...(noMigrations.checked && { migrations: "" }), ...Object.fromEntries(given) };
    compared = { lists, hours: hours.valueAsNumber, allow_omitted: areWhole.checked, at: pastedAt };
    fill(problem);
    reload(list);
  }

  /** Findings must not outlive what they rest on, nor a tick the list that it was given for. @param {Event} event */
  function oninput({ target }) {
    if (target instanceof HTMLTextAreaElement) areWhole.checked = false;
    if (target === areas[0]) pastedAt = Date.now();
    if (compared) reload(((compared = undefined), list));
  }

  /** @param {Query} page @returns {Promise<Audit>} */
  async function fetch(page) {
    const sent = compared;
    if (!sent) return get("/ext/audit", page);
    const { lists, hours, allow_omitted, at } = sent;
    // What was written since the list was pasted cannot be in it.
    const min_age = Math.floor(hours * 3600 + (Date.now() - at) / 1000);
    try {
      return await post("/ext/audit", { lists, allow_omitted }, { ...page, min_age });
    } catch (error) {
      if (!(error instanceof ApiError) || ![400, 413].includes(error.status)) throw error;
      if (compared === sent) compared = undefined;
      fill(problem, notice("bad", "Nothing was compared. ", error.message));
      return get("/ext/audit", page);
    }
  }

  const form = h(
    "form.padded.stack",
    { onsubmit, oninput },
    h(
      "p.muted",
      "Placement cannot tell which servers still exist. Paste what Nova lists, in any format.",
    ),
    Object.values(LISTS).map(([title, command], at) =>
      field(title, areas[at], h("code", `openstack ${command}`)),
    ),
    h("label.row", noMigrations, "No migration is under way"),
    h(
      "div",
      h("label.row", areWhole, WHOLE),
      h("small", "Without this, nothing is offered for release just for being absent from them."),
    ),
    field("Spare those written in the last (hours)", hours),
    problem,
    h("div", h("button.button.primary", "Find leaks")),
  );
  return [
    heading("Audit", "What looks wrong, and how to mend it"),
    h("div.columns", card("Findings", list), card("Compare with Nova", form)),
  ];
}

/** @param {Finding[]} findings @param {Audit} reply */
function show(findings, reply) {
  const { omitted = 0, warnings } = reply;
  const absent = `For ${counted(omitted, "finding")} the only sign is absence from the lists, which may have been cut short. To mend them here, tick “${WHOLE}”.`;
  return [
    uncheckedList(reply),
    omitted > 0 && h("div.padded", notice("info", absent)),
    findingList(findings, { remedies: true, warnings }),
  ];
}

/** @param {Audit} reply */
function empty(reply) {
  if (!compared || reply.unchecked.length) return noFindings(reply);
  return blank("check", "No findings", "The books agree with these lists.");
}
