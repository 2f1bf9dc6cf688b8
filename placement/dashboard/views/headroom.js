// How many more of each saved flavor fit, zone by zone?

import { asked, href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { kinds, learnNames, memberOf } from "../lib/names.js";
import { headroomCount, lastSync, upperBound } from "../parts/advice.js";
import { blank, heading, link, notice } from "../parts/basics.js";
import { choiceField, filters } from "../parts/forms.js";
import { paged, table } from "../parts/lists.js";
import { region } from "../parts/region.js";

const WHOLE_CLOUD = "-";
const LEFT_OUT =
  "Some hosts are left out, since their pool is not in the aggregate: a search within it cannot use them. Put the pool in it too.";

export default function headroom() {
  const content = region(async () => {
    await learnNames();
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

function by() {
  return asked("by").by ?? kinds()[0] ?? WHOLE_CLOUD;
}

/** @param {Api.HeadroomRow[]} rows @param {Api.HeadroomRows} reply */
function show(rows, reply) {
  const placeOf = (/** @type {Api.HeadroomRow} */ row) => row.aggregate?.name ?? "The whole cloud";
  /** @type {Map<string, Map<string, Api.HeadroomRow>>} */
  const byFlavor = new Map();
  for (const row of rows) {
    byFlavor.set(row.flavor, (byFlavor.get(row.flavor) ?? new Map()).set(placeOf(row), row));
  }
  /** @type {import("../parts/lists.js").Column<string>[]} */
  const columns = [
    {
      title: "Flavor",
      kind: "lead",
      cell: (flavor) => link("a.name", { href: href("explain", { request: flavor }) }, flavor),
    },
  ];
  for (const place of new Set(rows.map(placeOf))) {
    columns.push({
      title: place,
      kind: "figure",
      cell: (name) => count(byFlavor.get(name)?.get(place)),
    });
  }
  const notes = [
    upperBound(...rows),
    rows.some(({ left_out }) => left_out) && notice("info", LEFT_OUT),
    lastSync(reply),
  ];
  return [
    notes.some(Boolean) && h("div.padded.stack.close", notes),
    table(columns, [...byFlavor.keys()]),
  ];
}

/** It leads to the reasons. @param {Api.HeadroomRow | undefined} row */
function count(row) {
  if (!row) return null;
  const address = href("explain", {
    request: row.flavor,
    member_of: row.aggregate && memberOf(row.aggregate),
  });
  return [
    link("a", { href: address }, headroomCount(row)),
    row.promised > 0 && h("small", `${number(row.promised)} more are promised away`),
    row.left_out > 0 && h("small", `${counted(row.left_out, "host")} left out`),
  ];
}
