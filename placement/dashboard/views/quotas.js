// What may each project claim, and how much of that has it used?

import { onlyProject } from "../lib/access.js";
import { asked } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ordered } from "../lib/format.js";
import { blank, heading } from "../parts/basics.js";
import { projectLink } from "../parts/consumers.js";
import { filters, textField } from "../parts/forms.js";
import { namedMeter, paged, table } from "../parts/lists.js";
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
    h("div.card", !onlyProject() && filters(textField("project_id", "Project", "Any"), list), list),
  ];
}

/** @typedef {Api.Get["/ext/quotas"]["quotas"][0]} Quota */

/** @param {Quota[]} found */
function show(found) {
  const project = (/** @type {Quota} */ { project_id }) =>
    project_id === "*" ? "Each project without its own" : projectLink(project_id);
  return table(
    [
      { title: "Project", kind: "lead", cell: project },
      { title: "Limits", kind: "wide", cell: quotaMeters },
      { title: "Highest priority", kind: "figure", cell: ({ max_priority }) => max_priority },
    ],
    found,
  );
}

/** @param {Quota} quota */
export function quotaMeters({ resources, used }) {
  const meters = ordered(Object.keys(resources)).map((name) =>
    namedMeter(name, { capacity: resources[name], used: used[name] }),
  );
  return h("div.change", meters);
}
