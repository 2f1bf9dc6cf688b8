// Who changed what?

import { asked, isFiltered } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { heading } from "../parts/basics.js";
import { eventTable } from "../parts/events.js";
import { choiceField, filters, textField } from "../parts/forms.js";
import { region } from "../parts/region.js";

const FILTERS = ["host", "provider", "project_id", "consumer", "request_id", "user_id", "action"];

function none() {
  if (isFiltered("request_id")) {
    return "That request changed nothing, or its history has been pruned. If it found no host, look under Refusals.";
  }
  return isFiltered(...FILTERS)
    ? "None that match are on record."
    : "Nothing has been written yet.";
}

export default function changes() {
  const list = region(() => eventTable(asked(...FILTERS), undefined, none()));
  const fields = [
    textField("host", "Host", "Its whole tree"),
    textField("project_id", "Project", "Any"),
    textField("provider", "Provider", "Name or UUID"),
    textField("consumer", "Consumer", "UUID"),
    textField("request_id", "Request id", "req-…"),
    textField("user_id", "User", "Any"),
    choiceField("action", "Change to", [
      ["", "Anything"],
      ["allocations", "Allocations"],
      ["inventories", "Inventories"],
      ["traits", "Traits"],
      ["aggregates", "Aggregates"],
      ["aggregate_name", "Aggregates' names"],
      ["provider", "Providers"],
      ["claims", "Claims"],
      ["rules", "Rules"],
      ["quota", "Quotas"],
      ["flavor", "Saved flavors"],
      ["roll", "Rolls"],
      ["facts", "Facts from Nova"],
      ["token", "Tokens"],
    ]),
  ];
  return [
    heading("History", "Who changed what, the newest first"),
    h("div.card", filters(fields, list), list),
  ];
}
