// What an operator can change. Each write carries the generation or state that was shown.

import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { UNITS, amount, counted, held, label } from "../lib/format.js";
import { meter, notice } from "./basics.js";
import { confirmAction } from "./confirm.js";
import { field } from "./forms.js";

export const DISABLED = "COMPUTE_STATUS_DISABLED";
const NOVAS_TRAITS = ["COMPUTE_NODE", "OWNER_NOVA"];
// Later microversions would have us give a type to a consumer that has none.
const BEFORE_CONSUMER_TYPES = "1.37";

/** @param {Api.Host} host */
export function isDisabled(host) {
  return host.providers[0].traits.includes(DISABLED);
}

/** @param {Api.Host} host */
export function isNovas(host) {
  return host.providers[0].traits.some((trait) => NOVAS_TRAITS.includes(trait));
}

/** @param {Api.Host} host @param {Child[]} instead */
function novaWarning(host, ...instead) {
  return (
    isNovas(host) &&
    notice("warn", "Nova reports this host, and its next sync can undo this edit. ", instead)
  );
}

/** @param {Api.Provider} provider @param {object} edit */
function apply({ uuid, generation }, edit) {
  return send("POST", "/ext/apply", { providers: [{ uuid, generation, ...edit }] });
}

/** @param {Api.Host} host */
export function toggleHost(host) {
  const enabling = isDisabled(host);
  const verb = enabling ? "Enable" : "Disable";
  const effect = enabling
    ? `This removes ${DISABLED}, so the host is offered for new work again.`
    : `This adds ${DISABLED}, which Nova's queries forbid. What is on the host stays there.`;
  const command = `openstack compute service set --${verb.toLowerCase()}`;
  confirmAction({
    title: `${verb} ${host.name}?`,
    body: [h("p", effect), novaWarning(host, "To make it last, use ", h("code", command), ".")],
    verb,
    write: () => apply(host.providers[0], { traits: [enabling ? `!${DISABLED}` : DISABLED] }),
    done: `${verb}d ${host.name}.`,
  });
}

/** @param {Api.Host} host @param {Api.Provider} provider @param {string} resourceClass */
export function editInventory(host, provider, resourceClass) {
  const { total, used, ...shown } = provider.inventories[resourceClass];
  const usual = { type: "number", min: 0, required: true, oninput: preview };
  const reserved = h("input", { ...usual, max: total, value: shown.reserved });
  const ratio = h("input", { ...usual, step: "any", value: shown.allocation_ratio });
  const [reservedHelp, outcome] = [h("span"), h("div.stack", { "aria-live": "polite" })];
  const unit = UNITS.get(resourceClass);

  function preview() {
    if (!reserved.validity.valid || !ratio.validity.valid) return fill(outcome);
    const capacity = Math.floor((total - reserved.valueAsNumber) * ratio.valueAsNumber);
    const excess = used > capacity && amount(resourceClass, used - capacity);
    fill(
      reservedHelp,
      `${amount(resourceClass, reserved.valueAsNumber)} of ${amount(resourceClass, total)}`,
    );
    fill(
      outcome,
      h(
        "div.pair",
        field("Now", meter(resourceClass, { used, capacity: shown.capacity })),
        field("After", meter(resourceClass, { used, capacity })),
      ),
      excess &&
        notice(
          "bad",
          `That is ${excess} less than is in use. Nothing is evicted, and nothing more is granted.`,
        ),
    );
  }

  function write() {
    const edit = { reserved: reserved.valueAsNumber, allocation_ratio: ratio.valueAsNumber };
    return apply(provider, { inventories: { [resourceClass]: edit } });
  }

  preview();
  confirmAction({
    title: `${label(resourceClass)} on ${provider.name}`,
    body: [
      h(
        "div.pair",
        field(unit ? `Reserved (${unit})` : "Reserved", reserved, reservedHelp),
        field("Allocation ratio", ratio),
      ),
      outcome,
      novaWarning(host, "To make it last, set it in the host's ", h("code", "nova.conf"), "."),
    ],
    verb: "Save",
    write,
    done: `Changed ${label(resourceClass)} on ${provider.name}.`,
  });
}

/** @param {Api.Claim} claim */
export function releaseClaim({ uuid, state, members }) {
  const owned = members.filter((member) => !member.detached);
  const holdings = held(owned.flatMap((member) => Object.values(member.allocations)));
  const effect =
    state === "moving"
      ? "This undoes the move: its consumers go back to the hosts that they were leaving."
      : `This frees ${holdings || "nothing"}, held by ${counted(owned.length, "consumer")}.`;
  confirmAction({
    title: "Release this claim?",
    body: [h("code", uuid), h("p", effect), state === "confirmed" && inUseWarning()],
    verb: "Release",
    destroys: true,
    write: () => send("DELETE", `/ext/claims/${uuid}?state=${state}`),
    done: "Released the claim.",
  });
}

/** @param {Api.Consumer} consumer */
export function releaseConsumer({ uuid, generation, project_id, user_id, allocations }) {
  const body = { allocations: {}, consumer_generation: generation, project_id, user_id };
  const hosts = new Set(Object.values(allocations).map(({ root }) => root.name));
  const effect = `This frees ${held(Object.values(allocations))} on ${[...hosts].join(" and ")}.`;
  confirmAction({
    title: "Release this consumer?",
    body: [h("code", uuid), h("p", effect), inUseWarning()],
    verb: "Release",
    destroys: true,
    write: () => send("PUT", `/allocations/${uuid}`, body, BEFORE_CONSUMER_TYPES),
    done: "Released the consumer.",
  });
}

/** @param {Api.Fix} fix */
export function applyFix({ description, method, path, body, microversion }) {
  confirmAction({
    title: "Release this allocation?",
    body: [h("p", description), inUseWarning()],
    verb: "Release",
    destroys: true,
    write: () => send(method, path, body, microversion),
    done: "Released the allocation.",
  });
}

function inUseWarning() {
  return notice(
    "warn",
    "Go on only if nothing runs on it. Releasing stops no server, and its capacity will be given out again.",
  );
}
