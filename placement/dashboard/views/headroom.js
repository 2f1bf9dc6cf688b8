// How many more of each saved flavor fit, zone by zone?

import { asked, href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { kinds, learnNames } from "../lib/names.js";
import { badge, blank, heading } from "../parts/basics.js";
import { choiceField, filters } from "../parts/forms.js";
import { paged, table } from "../parts/lists.js";
import { region } from "../parts/region.js";

const WHOLE_CLOUD = "-";

export default function headroom() {
  const content = region(async () => {
    await learnNames();
    const by = () => asked("by").by ?? kinds()[0] ?? WHOLE_CLOUD;
    const list = region(() =>
      paged({
        fetch: (page) => get("/ext/headroom", { by: by() === WHOLE_CLOUD ? "" : by(), ...page }),
        key: "rows",
        noun: "figure",
        show,
        empty: blank("headroom", "No saved flavors", [
          "Save some with ",
          h("code", "placement flavor"),
          " or ",
          h("code", "placement nova sync"),
          ".",
        ]),
      }),
    );
    /** @type {[string, string][]} */
    const choices = kinds().map((kind) => [kind, kind]);
    return [
      filters(choiceField("by", "By", [...choices, [WHOLE_CLOUD, "the whole cloud"]]), list),
      list,
    ];
  });
  return [
    heading(
      "Headroom",
      "How many more of each flavor fit on enabled hosts, if nothing else is placed",
    ),
    h("div.card", content),
  ];
}

/** @param {Api.Headroom[]} rows */
function show(rows) {
  const placeOf = (/** @type {Api.Headroom} */ row) => row.aggregate?.name ?? "The whole cloud";
  /** @type {Map<string, Map<string, Api.Headroom>>} */
  const byFlavor = new Map();
  for (const row of rows) {
    byFlavor.set(row.flavor, (byFlavor.get(row.flavor) ?? new Map()).set(placeOf(row), row));
  }
  /** @type {import("../parts/lists.js").Column<string>[]} */
  const columns = [
    {
      title: "Flavor",
      kind: "lead",
      cell: (flavor) => h("a.name", { href: href("explain", { request: flavor }) }, flavor),
    },
  ];
  for (const place of new Set(rows.map(placeOf))) {
    columns.push({
      title: place,
      kind: "figure",
      cell: (name) => count(byFlavor.get(name)?.get(place)),
    });
  }
  return table(columns, [...byFlavor.keys()]);
}

/** @param {Api.Headroom | undefined} row */
function count(row) {
  if (!row) return null;
  if (!row.count && row.exact) return badge("bad", "none");
  const bound = row.unknown_devices ? "at most " : row.exact ? "" : "at least ";
  return [bound && h("span.muted", bound), h("b", number(row.count))];
}
