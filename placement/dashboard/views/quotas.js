// What may each project claim, and how much of that has it used?

import { asked } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { blank, heading } from "../parts/basics.js";
import { projectLink } from "../parts/consumers.js";
import { filters, textField } from "../parts/forms.js";
import { meterColumns, paged, table } from "../parts/lists.js";
import { region } from "../parts/region.js";

export default function quotas() {
  const list = region(() =>
    paged({
      fetch: (page) => get("/ext/quotas", { ...asked("project_id"), ...page }),
      key: "quotas",
      show,
      empty: blank("quotas", "No quotas", [
        asked("project_id").project_id ? "That project has none. " : "No project has one. ",
        "Set one with ",
        h("code", "placement quota"),
        ".",
      ]),
    }),
  );
  return [
    heading("Quotas", "The most that claims may give to each project"),
    h("div.card", filters(textField("project_id", "Project", "Any"), list), list),
  ];
}

/** @param {Api.Quota[]} found */
function show(found) {
  const rows = found.map(({ project_id, resources, used }) => ({
    project_id,
    resources: Object.fromEntries(
      Object.entries(resources).map(([name, capacity]) => [name, { capacity, used: used[name] }]),
    ),
  }));
  /** @type {import("../parts/lists.js").Column<(typeof rows)[0]>} */
  const project = { title: "Project", kind: "lead", cell: (row) => projectLink(row.project_id) };
  return table([project, ...meterColumns(rows)], rows);
}
