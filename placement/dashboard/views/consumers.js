// Who holds what?

import { onlyProject } from "../lib/access.js";
import { asked, isFiltered } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { amount, label, number, ordered } from "../lib/format.js";
import { blank, card, heading } from "../parts/basics.js";
import { consumerTable, projectLink } from "../parts/consumers.js";
import { choiceField, filters, textField } from "../parts/forms.js";
import { abridged, table } from "../parts/lists.js";
import { region } from "../parts/region.js";

const FILTERS = ["project_id", "consumer_type", "host", "consumer", "older_than"];

export default function consumers() {
  const sums = region(byProject);
  const list = region(() => consumerTable(asked(...FILTERS, "sort"), none()));
  const fields = [
    !onlyProject() && textField("project_id", "Project", "Any"),
    textField("consumer_type", "Type", "INSTANCE"),
    textField("host", "Host", "Name or UUID"),
    textField("consumer", "Consumer", "UUID"),
    choiceField("older_than", "Age", [
      ["", "Any"],
      ["3600", "Over an hour"],
      ["86400", "Over a day"],
      ["604800", "Over a week"],
      ["2592000", "Over 30 days"],
    ]),
  ];
  const order = choiceField("sort", "Order", [
    ["", "Oldest first"],
    ["newest", "Newest first"],
  ]);
  return [
    heading("Consumers", "Who holds what"),
    h("div.card", filters(fields, sums, list)),
    card("By project and type", sums),
    card("Each consumer", list, filters(order, list)),
  ];
}

function none() {
  return isFiltered(...FILTERS) ? "None match." : "Nothing is allocated yet.";
}

async function byProject() {
  const { usages } = await get("/ext/consumers/summary", asked(...FILTERS));
  if (!usages.length) return blank("empty", "Nothing is held", none());
  usages.sort((a, b) => b.consumers - a.consumers);
  /** @type {import("../parts/lists.js").Column<Api.ProjectUsage>[]} */
  const columns = [
    { title: "Project", kind: "lead", cell: ({ project_id }) => projectLink(project_id) },
    { title: "Type", cell: ({ consumer_type }) => h("span.muted", consumer_type) },
    {
      title: "Consumers",
      kind: "gauge",
      cell: ({ consumers }) =>
        h(
          "div.meter.info",
          h("b", number(consumers)),
          h("div.bar", { "--share": consumers / usages[0].consumers }),
        ),
    },
  ];
  for (const name of ordered(usages.flatMap(({ resources }) => Object.keys(resources)))) {
    columns.push({
      title: label(name),
      kind: "figure",
      cell: ({ resources }) => name in resources && amount(name, resources[name]),
    });
  }
  return abridged(usages, (rows) => table(columns, rows));
}
