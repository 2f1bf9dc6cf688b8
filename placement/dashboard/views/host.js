// What is on this host?

import { may } from "../lib/access.js";
import { href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { amount, counted, label, ordered } from "../lib/format.js";
import { aggregate, learnNames } from "../lib/names.js";
import { editInventory, isDisabled, isNovas, toggleHost } from "../parts/actions.js";
import {
  badge,
  breakable,
  button,
  card,
  heading,
  hostLink,
  linkButton,
  meter,
} from "../parts/basics.js";
import { consumerTable } from "../parts/consumers.js";
import { eventTable } from "../parts/events.js";
import { region } from "../parts/region.js";
import { openRolls, stateBadges } from "../parts/rolls.js";

const ROWS = 10;
const TRAITS_IN_VIEW = 6;

/** @param {string} provider A name or UUID. */
export default function host(provider) {
  return region(async () => {
    const [found, rolls] = await Promise.all([
      get(`/ext/hosts/${encodeURIComponent(provider)}`),
      openRolls(),
      learnNames(),
    ]);
    const [root] = found.providers;
    const pools = found.pools.map((pool) =>
      h("div.provider", h("header", hostLink(pool)), inventories(pool)),
    );
    return h(
      "div.stack",
      title(found, rolls),
      h(
        "div.columns",
        h(
          "div.stack",
          card("Providers", h("ul.tree.padded", tree(found))),
          pools.length > 0 && card("Shared pools", h("div.padded.stack", pools)),
        ),
        h(
          "div.stack",
          card("Traits", h("div.padded", traits(root) || h("p.muted", "None"))),
          card("Aggregates", h("div.padded", aggregates(root) || h("p.muted", "None"))),
        ),
      ),
      card(
        "Consumers",
        region(() =>
          consumerTable({ host: found.uuid, sort: "newest" }, "Nothing is allocated here.", ROWS),
        ),
      ),
      card(
        "History",
        region(() => eventTable({ host: found.uuid }, ROWS)),
      ),
    );
  });
}

/** @param {Api.Host} found @param {Api.RollSummary[]} rolls */
function title(found, rolls) {
  const disabled = isDisabled(found);
  const isPool = found.kind === "pool";
  const facts = h(
    "div.row",
    isPool ? badge("plain", "Shared pool") : found.state === "enabled" && badge("good", "Enabled"),
    stateBadges(found, rolls),
    isNovas(found) && badge("plain", "Reported by Nova"),
    h("span.id", found.uuid),
  );
  const toggle = button(disabled ? "Enable" : "Disable", () => toggleHost(found));
  toggle.id = "toggle";
  return heading(
    found.name,
    facts,
    !isPool && [
      linkButton("Why not here?", href("explain", { provider: found.name }), ""),
      linkButton("Plan a drain", href("plans/drain", { host: found.name }), ""),
      // Only Nova can enable a service that it has disabled.
      may("POST /ext/apply") && (disabled || found.state !== "disabled") && toggle,
    ],
  );
}

/** @param {Api.Host} found */
function tree(found) {
  /** @type {Map<string | null, HTMLElement>} The list for each provider's children. */
  const lists = new Map();
  const items = found.providers.map((provider) => {
    const box = h(
      "div.provider",
      { role: "group", "aria-label": provider.name },
      h(
        "header",
        h("h3.name", { title: provider.uuid }, provider.name),
        provider !== found.providers[0] && [traits(provider), aggregates(provider)],
        h("small", `generation ${provider.generation}`),
      ),
      inventories(provider, (name) => editInventory(found, provider, name)),
    );
    const children = h("ul");
    const item = h("li", box, children);
    lists.set(provider.uuid, children);
    lists.get(provider.parent_provider_uuid)?.append(item);
    return item;
  });
  return items[0];
}

/** @param {Api.WholeProvider} provider @param {(resourceClass: string) => void} [edit] */
function inventories(provider, edit) {
  return ordered(Object.keys(provider.inventories)).map((name) => {
    const inventory = provider.inventories[name];
    const { total, reserved, promised, allocation_ratio: ratio } = inventory;
    const terms = [
      `${amount(name, total)} total`,
      reserved > 0 && `${amount(name, reserved)} reserved`,
      promised > 0 && `${amount(name, promised)} promised`,
      ratio !== 1 && `ratio ${ratio}`,
    ];
    const naming = {
      id: `edit-${provider.uuid}-${name}`,
      "aria-label": `Edit ${label(name)} on ${provider.name}`,
    };
    return h(
      "div.inventory",
      h(
        "div",
        h("span.class-name", breakable(label(name))),
        h("small", terms.filter(Boolean).join(" · ")),
      ),
      meter(name, inventory),
      edit &&
        may("POST /ext/apply") &&
        h("button.button.small", { ...naming, onclick: () => edit(name) }, "Edit"),
    );
  });
}

/** Nova gives a host dozens, so the operator's own come first. @param {Api.WholeProvider} provider */
function traits(provider) {
  const rank = (/** @type {string} */ name) => Number(!/^(CUSTOM|COMPUTE_STATUS)_/.test(name));
  const chips = [...provider.traits]
    .sort((a, b) => rank(a) - rank(b))
    .map((name) => h("a.id", { href: href("hosts", { trait: name }) }, name));
  const rest = chips.splice(TRAITS_IN_VIEW);
  return (
    chips.length > 0 && [
      h("div.chips", chips),
      rest.length > 0 &&
        h("details", h("summary", counted(rest.length, "more trait")), h("div.chips", rest)),
    ]
  );
}

/** @param {Api.WholeProvider} provider */
function aggregates(provider) {
  return (
    provider.aggregates.length > 0 &&
    h(
      "div.chips",
      provider.aggregates
        .map(aggregate)
        .map(({ uuid, name, kind }) =>
          h(
            "a.id",
            { href: href("hosts", { member_of: name ?? uuid }), title: uuid },
            kind && `${kind} `,
            name ?? uuid,
          ),
        ),
    )
  );
}
