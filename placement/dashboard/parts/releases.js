// Freeing claims and consumers. Each write first checks that its subject is as it was shown.

import { access, may } from "../lib/access.js";
import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, held } from "../lib/format.js";
import { button, notice } from "./basics.js";
import { changed, confirmAction } from "./confirm.js";

// Later microversions would have us give a type to a consumer that has none.
const BEFORE_CONSUMER_TYPES = "1.37";

/** @param {Api.ListedConsumer} consumer @returns {Promise<Api.ListedConsumer | undefined>} */
async function consumerNow({ uuid }) {
  return (await get("/ext/consumers", { consumer: uuid })).consumers[0];
}

/**
 * A generation is not enough: it begins again if a consumer is deleted and made anew.
 * @param {Api.ListedConsumer} shown
 */
async function expectUnchanged(shown) {
  const now = await consumerNow(shown);
  if (!now) throw changed("It holds nothing any more");
  const facts = (/** @type {Api.ListedConsumer} */ each) =>
    JSON.stringify([each.generation, each.created_at, each.project_id, each.allocations]);
  if (facts(now) !== facts(shown)) throw changed();
}

/** What releasing it would do, and the same in the past. @param {Claim} claim */
function effectOfRelease({ state, members }) {
  if (state === "queued") return ["This takes it out of the queue.", "Took it out of the queue."];
  if (state === "booked")
    return ["This gives up the room that is booked.", "Cancelled the booking."];
  if (state === "moving") {
    const moves = counted(members.filter(({ outcome }) => !outcome).length, "move");
    const confirmed = members.filter(({ outcome }) => outcome === "confirmed").length;
    const kept = confirmed
      ? ` What was confirmed stays moved: ${counted(confirmed, "consumer")}.`
      : "";
    return [`This undoes ${moves}, back to the hosts being left.${kept}`, `Undid ${moves}.${kept}`];
  }
  const owned = members.filter((member) => !member.detached);
  const holdings =
    held(owned.flatMap((member) => Object.values(member.promised ?? member.allocations))) ||
    "nothing";
  return [
    `This frees ${holdings}, held by ${counted(owned.length, "consumer")}.`,
    `Released the claim, which freed ${holdings}.`,
  ];
}

/** @param {Claim} claim */
export function releaseClaimButton(claim) {
  const isFinishedMove = claim.kind === "move" && claim.state !== "moving";
  const hasEnded = isFinishedMove || ["expired", "released"].includes(claim.state);
  return (
    !hasEnded &&
    may("DELETE /ext/claims/{uuid}") &&
    button("Release", () => releaseClaim(claim), "small")
  );
}

/** @param {Claim} claim */
function releaseClaim(claim) {
  const { uuid, state, members } = claim;
  const read = () => get(`/ext/claims/${uuid}`);
  const [effect, done] = effectOfRelease(claim);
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
    done,
  });
}

/** The standard routes are not among those that /ext lists, so a like one stands for them. */
export function mayMend() {
  return access("POST /ext/consumers/rules") === "all";
}

/** @param {Api.ListedConsumer} consumer */
export function releaseConsumerButton(consumer, classes = "") {
  return mayMend() && button("Release", () => releaseConsumer(consumer), classes);
}

/** @param {Api.ListedConsumer} consumer */
function releaseConsumer(consumer) {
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

/** Whether it only frees, and does not rewrite or remove something else. @param {Finding} finding @param {Api.AuditFix} fix */
export function isRelease({ code }, { host }) {
  return code === "leaked" || Boolean(host);
}

/** @param {Finding} finding @param {Api.AuditFix} fix @param {string[]} warnings */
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
