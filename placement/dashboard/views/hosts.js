// The host list.

import { asked, isFiltered, remember } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { classCalled, counted, label, percent } from "../lib/format.js";
import { traitCondition } from "../lib/request.js";
import { badge, blank, heading, hostLink, hostLinks, toneOf } from "../parts/basics.js";
import { choiceField, filters, textField } from "../parts/forms.js";
import { meterColumns, paged, table } from "../parts/lists.js";
import { region, reloadAll } from "../parts/region.js";
import { openRolls, stateBadges } from "../parts/rolls.js";

export default function hosts() {
  const list = region(() =>
    paged({
      async fetch(page) {
        const [reply, rolls] = await Promise.all([
          get("/ext/hosts", { ...query(), ...page }),
          openRolls(),
        ]);
        return { ...reply, rolls };
      },
      key: "hosts",
      show: (/** @type {Api.Host[]} */ found, { rolls }) => table(columns(found, rolls), found),
      empty: blank(
        "hosts",
        "No hosts",
        isFiltered("name", "trait", "member_of", "resource_class", "kind", "state")
          ? "None match. A search takes part of a host's name, or a provider's whole name or UUID."
          : "There are none yet. Point Nova at this service, or use placement apply.",
      ),
    }),
  );
  const fields = [
    textField("name", "Search", "Name or UUID", { "data-live": true }),
    textField("trait", "Traits", "TRAIT,!OTHER"),
    textField("member_of", "Aggregate", "rack1, rack2"),
    textField("resource_class", "Resource class", "VGPU"),
    choiceField("kind", "Kind", [
      ["", "All"],
      ["host", "Hosts"],
      ["pool", "Shared pools"],
      ["empty", "Without inventory"],
    ]),
    choiceField("state", "State", [
      ["", "Any"],
      ["enabled", "Enabled"],
      ["disabled", "Disabled"],
      ["down", "Down"],
    ]),
  ];
  return [
    heading("Hosts", "Every tree of providers, and how full it is"),
    h("div.card", filters(fields, list), list),
  ];
}

/** Names of traits and classes are all in capitals, however they were typed. */
function query() {
  const { trait, resource_class } = asked("trait", "resource_class");
  return {
    ...asked("name", "member_of", "kind", "state", "sort"),
    trait: traitCondition(trait),
    resource_class: resource_class && classCalled(resource_class),
  };
}

/** @param {Api.Host[]} found @param {Api.RollSummary[]} rolls */
function columns(found, rolls) {
  const chosen = query().resource_class;
  /** @type {import("../parts/lists.js").Column<Api.Host>[]} */
  const own = [
    {
      title: "Host",
      kind: "lead",
      sort: sorting("name", "-name"),
      cell: (host) => identity(host, rolls),
    },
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

/** @param {Api.Host} host @param {Api.RollSummary[]} rolls */
function identity(host, rolls) {
  return h(
    "span.row",
    hostLink(host),
    stateBadges(host, rolls),
    host.kind === "pool" && badge("plain", "Shared pool"),
    host.kind === "empty" && badge("plain", "No inventory"),
    host.pools.length > 0 && h("small.row", "uses", hostLinks(host.pools, 2)),
    host.providers.length > 1 && h("small", counted(host.providers.length, "provider")),
  );
}
