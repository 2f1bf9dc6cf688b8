// What has gone wrong, and where the books differ from Nova. The server reads and judges the lists.

import { queryString } from "../lib/address.js";
import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { blank, button, card, heading, notice } from "../parts/basics.js";
import { findingList, noFindings } from "../parts/findings.js";
import { field } from "../parts/forms.js";
import { paged } from "../parts/lists.js";
import { region, reload } from "../parts/region.js";

const LISTS = {
  servers: ["Live consumers", "server list --all-projects --long"],
  deleted_servers: ["Deleted servers", "server list --all-projects --deleted"],
  migrations: ["Migrations", "--os-compute-api-version 2.59 server migration list"],
  hypervisors: ["Hypervisors", "hypervisor list"],
};

/**
 * What was last compared. It outlasts the view, so that a finding can be followed and come back from.
 * @type {{ lists: Record<string, string>, min_age: number, allow_omitted: boolean } | undefined}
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
  const hours = compared ? compared.min_age / 3600 : 24;
  const minimumAge = h("input", { type: "number", min: 0, value: hours, required: true });
  const list = region(() => paged({ fetch, key: "findings", show, empty }));

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const given = areas.filter(({ value }) => value.trim()).map(({ name, value }) => [name, value]);
    // A box left empty does not say that there are none, and a migration looks just like a leak.
    const lists = { ...(noMigrations.checked && { migrations: "" }), ...Object.fromEntries(given) };
    compared = { lists, min_age: minimumAge.valueAsNumber * 3600, allow_omitted: false };
    reload(list);
  }

  /** @param {Api.Audit} reply */
  function doubts({ doubts = [], cell_down }) {
    const insist = () => {
      if (compared) compared.allow_omitted = true;
      reload(list);
    };
    const mayInsist = !cell_down && !compared?.allow_omitted;
    return (
      doubts.length > 0 &&
      h(
        "div.padded",
        notice(
          "warn",
          doubts.map((doubt) => h("p", doubt)),
          mayInsist && h("p", button("The lists are whole", insist, "small")),
        ),
      )
    );
  }

  /** @param {Api.Finding[]} findings @param {Api.Audit} reply */
  function show(findings, reply) {
    return [doubts(reply), findingList(findings, { remedies: true, warnings: reply.warnings })];
  }

  /** @param {Api.Audit} reply */
  function empty(reply) {
    if (!compared) return noFindings();
    return [doubts(reply), blank("check", "No findings", "The books agree with these lists.")];
  }

  const form = h(
    "form.padded.stack",
    { onsubmit },
    h(
      "p.muted",
      "Placement cannot tell which servers still exist. Paste what Nova lists, in any format.",
    ),
    Object.values(LISTS).map(([title, command], at) =>
      field(title, areas[at], h("code", `openstack ${command}`)),
    ),
    h("label.row", noMigrations, "No migration is under way"),
    field("Spare those written in the last (hours)", minimumAge),
    h("div", h("button.button.primary", "Find leaks")),
  );
  return [
    heading("Audit", "What looks wrong, and how to mend it"),
    h("div.columns", card("Findings", list), card("Compare with Nova", form)),
  ];
}

/** @param {Query} page @returns {Promise<Api.Audit>} */
function fetch(page) {
  if (!compared) return get("/ext/audit", page);
  const { min_age, ...body } = compared;
  return send("POST", `/ext/audit${queryString({ ...page, min_age })}`, body);
}
