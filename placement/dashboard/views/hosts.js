// The host list.

import { asked, isFiltered, remember } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { classCalled, counted, label, percent } from "../lib/format.js";
import { isDisabled } from "../parts/actions.js";
import { badge, blank, heading, hostLink, hostLinks, toneOf } from "../parts/basics.js";
import { choiceField, filters, textField } from "../parts/forms.js";
import { meterColumns, paged, table } from "../parts/lists.js";
import { region, reloadAll } from "../parts/region.js";

export default function hosts() {
  const list = region(() =>
    paged({
      fetch: (page) => get("/ext/hosts", { ...query(), ...page }),
      key: "hosts",
      show: (/** @type {Api.Host[]} */ found) => table(columns(found), found),
      empty: blank(
        "hosts",
        "No hosts",
        isFiltered("name", "required", "member_of", "resource_class", "kind")
          ? "None match. A search takes part of a host's name, or a provider's whole name or UUID."
          : "There are none yet. Point Nova at this service, or use placement apply.",
      ),
    }),
  );
  const fields = [
    textField("name", "Search", "Name or UUID", { "data-live": true }),
    textField("required", "Traits", "TRAIT,!OTHER"),
    textField("member_of", "Aggregate", "Name or UUID"),
    textField("resource_class", "Resource class", "VGPU"),
    choiceField("kind", "Kind", [
      ["", "All"],
      ["host", "Hosts"],
      ["pool", "Shared pools"],
      ["empty", "Without inventory"],
    ]),
  ];
  return [
    heading("Hosts", "Every tree of providers, and how full it is"),
    h("div.card", filters(fields, list), list),
  ];
}

/** Names of traits and classes are all in capitals, however they were typed. */
function query() {
  const { required, resource_class } = asked("required", "resource_class");
  return {
    ...asked("name", "member_of", "kind", "sort"),
    required: required?.toUpperCase().replace(/^IN:/, "in:"),
    resource_class: resource_class && classCalled(resource_class),
  };
}

/** @param {Api.Host[]} found */
function columns(found) {
  const chosen = query().resource_class;
  /** @type {import("../parts/lists.js").Column<Api.Host>[]} */
  const own = [
    { title: "Host", kind: "lead", sort: sorting("name", "-name"), cell: identity },
    {
      title: chosen ? `${label(chosen)} in use` : "Fullness",
      sort: sorting("-fullness", "fullness"),
      cell: (host) => host.kind !== "empty" && fullnessBadge(host, chosen),
    },
  ];
  return [...own, ...meterColumns(found)];
}

/** A host's sums can hide a provider that is over-committed. @param {Api.Host} host @param {string} [chosen] */
function fullnessBadge({ fullness, providers }, chosen) {
  const beyond = providers
    .flatMap(({ inventories }) => Object.entries(inventories))
    .filter(([name, { used, capacity }]) => used > capacity && (!chosen || name === chosen));
  if (!beyond.length || fullness > 1) return badge(toneOf(fullness), percent(fullness));
  const isWithheld = beyond.every(([, { reserved, total }]) => reserved >= total);
  return isWithheld ? badge("plain", "reserved") : badge("bad", "over capacity");
}

/** @param {string} first The order at the first click. @param {string} second */
function sorting(first, second) {
  const { sort = "name" } = asked("sort");
  /** @type {"ascending" | "descending"} */
  const direction = sort.startsWith("-") ? "descending" : "ascending";
  function choose() {
    remember({ sort: sort === first ? second : first });
    reloadAll();
  }
  return { direction: [first, second].includes(sort) ? direction : undefined, choose };
}

/** @param {Api.Host} host */
function identity(host) {
  return h(
    "span.row",
    hostLink(host),
    isDisabled(host) && badge("warn", "Disabled"),
    host.kind === "pool" && badge("plain", "Shared pool"),
    host.kind === "empty" && badge("plain", "No inventory"),
    host.pools.length > 0 && h("small.row", "uses", hostLinks(host.pools, 2)),
    host.providers.length > 1 && h("small", counted(host.providers.length, "provider")),
  );
}
