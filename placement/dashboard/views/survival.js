// The loss of which hosts and racks would strand consumers?

import { asked, href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, label, number } from "../lib/format.js";
import { kinds, learnNames } from "../lib/names.js";
import { aggregateLink, badge, blank, heading, hostLink, notice } from "../parts/basics.js";
import { choiceField, filters, textField } from "../parts/forms.js";
import { abridged, PAGE, table } from "../parts/lists.js";
import { region } from "../parts/region.js";

export default function survival() {
  const content = region(async () => {
    await learnNames();
    const list = region(tested);
    /** @type {[string, string][]} */
    const choices = kinds().map((kind) => [kind, kind]);
    const fields = [
      choiceField("each", "Lose each", [["", "host"], ...choices]),
      textField("member_of", "In aggregate", "Any"),
    ];
    return [filters(fields, list), list];
  });
  return [
    heading("Survival", "If a host, rack or zone failed, could all its consumers start elsewhere?"),
    h("div.card", content),
  ];
}

async function tested() {
  const { each = "host", member_of } = asked("each", "member_of");
  /** @type {{ domains: Api.Domain[] }} */
  const { domains } = await get("/ext/survival", { each, member_of });
  if (!domains.length) return blank("survival", "Nothing to lose", `There is no ${each} here.`);
  const failing = domains.filter(({ survives, exact }) => !survives && exact).length;
  const unknown = domains.filter(({ exact }) => !exact).length;
  const all = counted(domains.length, each);
  const verdict = notice(
    failing ? "bad" : unknown ? "warn" : "good",
    failing > 0 && `For ${number(failing)} of ${all}, a failure would strand consumers.   `,
    unknown > 0 && `For ${number(unknown)} the search reached its bound before it found places.`,
    !failing && !unknown && `The cloud survives the loss of any one of ${all}.`,
  );
  /** @type {import("../parts/lists.js").Column<Api.Domain>[]} */
  const columns = [
    { title: "Lost", kind: "lead", cell: each === "host" ? hostLink : aggregateLink },
    { title: "Outcome", cell: outcome },
    { title: "Consumers", kind: "figure", cell: ({ consumers }) => number(consumers) },
    { title: "Short of", kind: "wide", cell: ({ limited_by }) => limited_by.map(label).join(", ") },
    {
      title: "Action",
      kind: "action",
      cell: ({ name }) =>
        h(
          "a.button.small",
          { href: href("plans/drain", { [each === "host" ? "host" : "member_of"]: name }) },
          "Plan a drain",
        ),
    },
  ];
  return [h("div.padded", verdict), abridged(domains, (rows) => table(columns, rows), PAGE)];
}

/** @param {Api.Domain} domain */
function outcome({ survives, exact, stranded }) {
  if (survives) return badge("good", "survives");
  return exact ? badge("bad", `${number(stranded)} stranded`) : badge("warn", "not known");
}
