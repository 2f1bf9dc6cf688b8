// The loss of which hosts and racks would strand consumers?

import { asked, href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, label, number } from "../lib/format.js";
import { kinds, learnNames, memberOf } from "../lib/names.js";
import { lastSync, survivalOutcome, upperBound } from "../parts/advice.js";
import { blank, heading, hostLink, link, linkButton, notice } from "../parts/basics.js";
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
  const answer = await get("/ext/survival", { each, member_of });
  const { domains } = answer;
  if (!domains.length) return blank("survival", "Nothing to lose", `There is no ${each} here.`);
  const failing = domains.filter(({ survives, exact }) => !survives && exact).length;
  const unknown = domains.filter(({ exact }) => !exact).length;
  const isBound = domains.some(({ upper_bound }) => upper_bound);
  const all = counted(domains.length, each);
  const verdict = notice(
    failing ? "bad" : unknown ? "warn" : isBound ? "info" : "good",
    failing > 0 && `For ${number(failing)} of ${all}, a failure would strand consumers. `,
    unknown > 0 && `For ${number(unknown)} the search reached its bound before it found places.`,
    !failing &&
      !unknown &&
      `The cloud ${isBound ? "may survive" : "survives"} the loss of any one of ${all}.`,
  );
  /** @type {import("../parts/lists.js").Column<Api.Domain>[]} */
  const columns = [
    {
      title: "Lost",
      kind: "lead",
      cell: (domain) =>
        each === "host"
          ? hostLink({ ...domain, name: domain.name ?? domain.uuid })
          : link("a.name", { href: href("hosts", { member_of: memberOf(domain) }) }, domain.name),
    },
    { title: "Outcome", cell: survivalOutcome },
    { title: "Consumers", kind: "figure", cell: ({ consumers }) => number(consumers) },
    { title: "Short of", kind: "wide", cell: ({ limited_by }) => limited_by.map(label).join(", ") },
    {
      title: "Action",
      kind: "action",
      cell(domain) {
        const { name, survives, exact } = domain;
        const said = survives ? "yes" : exact ? "no" : undefined;
        const member_of = each === "host" ? undefined : memberOf(domain);
        const lost = member_of ? { member_of } : { host: each === "host" ? name : "*" };
        return linkButton("Plan a drain", href("plans/drain", { ...lost, survives: said }));
      },
    },
  ];
  return [
    h("div.padded.stack.close", verdict, upperBound(...domains), lastSync(answer)),
    abridged(domains, (rows) => table(columns, rows), PAGE),
  ];
}
