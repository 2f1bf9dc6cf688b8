// What an operator can change. Each write carries the generation or state that was shown.

import { get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { UNITS, amount, counted, held, label } from "../lib/format.js";
import { meter, notice } from "./basics.js";
import { changed, confirmAction } from "./confirm.js";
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

/** @param {Api.Provider} provider @returns {Promise<Api.Provider | undefined>} */
async function providerNow({ uuid }) {
  /** @type {Api.Host} */
  const { providers } = await get(`/ext/hosts/${uuid}`);
  return providers.find((each) => each.uuid === uuid);
}

/** @param {Api.Consumer} consumer @returns {Promise<Api.Consumer | undefined>} */
async function consumerNow({ uuid }) {
  return (await get("/ext/consumers", { consumer: uuid })).consumers[0];
}

/**
 * A generation is not enough: it begins again if a consumer is deleted and made anew.
 * @param {Api.Consumer} shown
 */
async function expectUnchanged(shown) {
  const now = await consumerNow(shown);
  if (!now) throw changed("It holds nothing any more");
  const facts = (/** @type {Api.Consumer} */ each) =>
    JSON.stringify([each.generation, each.created_at, each.project_id, each.allocations]);
  if (facts(now) !== facts(shown)) throw changed();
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
    isDone: async () =>
      (await providerNow(host.providers[0]))?.traits.includes(DISABLED) !== enabling,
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

  async function isDone() {
    const now = (await providerNow(provider))?.inventories[resourceClass];
    return now?.reserved === reserved.valueAsNumber && now.allocation_ratio === ratio.valueAsNumber;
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
    isDone,
    done: `Changed ${label(resourceClass)} on ${provider.name}.`,
  });
}

/** @param {Api.Claim} claim */
export function releaseClaim({ uuid, state, members }) {
  /** @type {() => Promise<Api.Claim>} */
  const read = () => get(`/ext/claims/${uuid}`);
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
    async write() {
      // The server takes the release of a claim that has ended, or lost members, for a success.
      const now = await read();
      if (now.state === "expired") throw changed("It has expired meanwhile");
      if (now.state !== state || JSON.stringify(now.members) !== JSON.stringify(members))
        throw changed();
      await send("DELETE", `/ext/claims/${uuid}?state=${state}`);
      if ((await read()).state === "expired") throw changed("It has expired meanwhile");
    },
    isDone: async () => (await read()).state === "released",
    done:
      state === "moving"
        ? "Undid the move."
        : `Released the claim, which freed ${holdings || "nothing"}.`,
  });
}

/** @param {Api.Consumer} consumer */
export function releaseConsumer(consumer) {
  const { uuid, generation, project_id, user_id, allocations } = consumer;
  const body = { allocations: {}, consumer_generation: generation, project_id, user_id };
  const hosts = new Set(Object.values(allocations).map(({ root }) => root.name));
  const effect = `This frees ${held(Object.values(allocations))} on ${[...hosts].join(" and ")}.`;
  confirmAction({
    title: "Release this consumer?",
    body: [h("code", uuid), h("p", effect), inUseWarning()],
    verb: "Release",
    destroys: true,
    async write() {
      await expectUnchanged(consumer);
      await send("PUT", `/allocations/${uuid}`, body, BEFORE_CONSUMER_TYPES);
    },
    isDone: async () => !(await consumerNow(consumer)),
    done: "Released the consumer.",
  });
}

/** Whether it only frees, and does not rewrite or remove something else. @param {Api.Finding} finding @param {Api.Fix} fix */
export function isRelease({ code }, { host }) {
  return code === "leaked" || Boolean(host);
}

/** @param {Api.Finding} finding @param {Api.Fix} fix @param {string[]} warnings */
export function applyFix(finding, fix, warnings) {
  const { consumer, code } = finding;
  const releases = isRelease(finding, fix);
  confirmAction({
    title: releases ? "Release this allocation?" : "Mend this?",
    body: [
      h("p", fix.description),
      warnings.map((text) => notice("warn", text)),
      releases && inUseWarning(),
    ],
    verb: releases ? "Release" : "Mend",
    destroys: true,
    async write() {
      if (consumer) await expectUnchanged(consumer);
      await send(fix.method, fix.path, fix.body, fix.microversion);
    },
    isDone: async () => code === "leaked" && consumer !== null && !(await consumerNow(consumer)),
    done: releases ? "Released the allocation." : "Mended it.",
  });
}

function inUseWarning() {
  return notice(
    "warn",
    "Go on only if nothing runs on it. Releasing stops no server, and its capacity will be given out again.",
  );
}
