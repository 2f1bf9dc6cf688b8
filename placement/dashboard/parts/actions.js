// Changing a host. An edit is refused only if what it rests on has changed since it was shown.

import { ApiError, get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { UNITS, amount, label, parsedAmount } from "../lib/format.js";
import { meter, notice } from "./basics.js";
import { changed, confirmAction } from "./confirm.js";
import { field } from "./forms.js";

export const DISABLED = "COMPUTE_STATUS_DISABLED";
const NOVAS_TRAITS = ["COMPUTE_NODE", "OWNER_NOVA"];
const TRIES = 5;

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

/**
 * Every allocation raises a provider's generation, so the one that was shown is soon out of date.
 * @param {Api.WholeProvider} shown
 * @param {object} edit
 * @param {(now: Api.WholeProvider) => void} [check] Throws if the edit no longer makes sense.
 */
async function apply(shown, edit, check) {
  for (let tries = 1; ; tries++) {
    const now = await providerNow(shown);
    if (!now) throw changed("The provider has gone");
    check?.(now);
    try {
      const { uuid, generation } = now;
      return await post("/ext/apply", { providers: [{ uuid, generation, ...edit }] });
    } catch (error) {
      if (!(error instanceof ApiError && error.isStale)) throw error;
      if (tries === TRIES) throw new ApiError(409, "It is very busy, so nothing was written.");
    }
  }
}

/** @param {Api.WholeProvider} provider @returns {Promise<Api.WholeProvider | undefined>} */
async function providerNow({ uuid }) {
  const { providers } = await get(`/ext/hosts/${uuid}`);
  return providers.find((each) => each.uuid === uuid);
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

/** @param {Api.Host} host @param {Api.WholeProvider} provider @param {string} resourceClass */
export function editInventory(host, provider, resourceClass) {
  let shown = provider.inventories[resourceClass];
  const usual = { required: true, oninput: preview };
  const reserved = h("input", { ...usual, value: shown.reserved, autocomplete: "off" });
  const anyNumber = { type: "number", min: 0, step: "any" };
  const ratio = h("input", { ...usual, ...anyNumber, value: shown.allocation_ratio });
  const [reservedHelp, outcome] = [h("span"), h("div.stack", { "aria-live": "polite" })];
  const unit = UNITS.get(resourceClass);
  const wanted = () => ({
    reserved: parsedAmount(resourceClass, reserved.value),
    allocation_ratio: ratio.valueAsNumber,
  });
  const capacity = () => Math.floor((shown.total - wanted().reserved) * ratio.valueAsNumber);

  function preview() {
    const [{ total, used }, kept] = [shown, wanted().reserved];
    const example = unit ? `, such as 512 or 2GiB` : "";
    const isSound = Number.isInteger(kept) && kept <= total;
    reserved.setCustomValidity(isSound ? "" : `Give a whole amount up to the total${example}.`);
    if (!isSound || !ratio.validity.valid) return fill(outcome);
    const excess = used > capacity() && amount(resourceClass, used - capacity());
    fill(reservedHelp, `${amount(resourceClass, kept)} of ${amount(resourceClass, total)}`);
    fill(
      outcome,
      h(
        "div.pair",
        field("Now", meter(resourceClass, shown)),
        field("After", meter(resourceClass, { used, capacity: capacity() })),
      ),
      excess &&
        notice(
          "bad",
          `That is ${excess} less than is in use. Nothing is evicted, and nothing more is granted.`,
        ),
    );
  }

  /** What was typed stays, beside the new figures. @param {Api.WholeProvider} now */
  function check({ inventories: { [resourceClass]: now } }) {
    if (!now) throw changed("The inventory has gone");
    const terms = (/** @type {Api.UsedInventory} */ each) =>
      `${each.total} in all, ${each.reserved} reserved and a ratio of ${each.allocation_ratio}`;
    const isEdited = terms(now) !== terms(shown);
    if (!isEdited && (now.used <= capacity() || shown.used > capacity())) return;
    shown = now;
    preview();
    const news = isEdited ? `It has been changed to ${terms(now)}` : "More is in use by now";
    throw new ApiError(409, `${news}, so nothing was written. Save again to go on.`);
  }

  const write = () => apply(provider, { inventories: { [resourceClass]: wanted() } }, check);

  async function isDone() {
    const now = (await providerNow(provider))?.inventories[resourceClass];
    return now?.reserved === wanted().reserved && now.allocation_ratio === ratio.valueAsNumber;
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
