// What each kind of plan comes to, in a sentence.

import { h } from "../lib/dom.js";
import { counted, number, percent } from "../lib/format.js";
import { firstFew, hostLink, hostLinks, notice } from "./basics.js";

const HOSTS_NAMED = 20;

/** @param {Api.PlannedMove[]} moves @param {Api.Eviction[]} evictions */
function effort(moves, evictions = []) {
  const parts = [
    evictions.length && counted(evictions.length, "eviction"),
    moves.length && counted(moves.length, "move"),
  ];
  return parts.filter(Boolean).join(" and ");
}

/** A tick is for a plan that rests on nothing unknown. @param {Plan} plan */
function success({ upper_bound }) {
  return upper_bound ? "info" : "good";
}

/** The member of a booking is no consumer yet. @param {{promised?: boolean}[]} all */
function residents(all) {
  const booked = all.filter(({ promised }) => promised).length;
  const parts = [
    all.length > booked && counted(all.length - booked, "consumer"),
    booked && counted(booked, "promised place"),
  ];
  return parts.filter(Boolean).join(" and ");
}

/** @param {Api.DrainReply} plan */
export function drained(plan) {
  const { hosts, moves, stranded } = plan;
  const all = residents([...moves, ...stranded]);
  const targets = counted(new Set(moves.map(({ host }) => host.uuid)).size, "host");
  let said = `${all} would go to ${targets}. That empties `;
  if (stranded.length) said = `${stranded.length} of ${all} would be stranded, in a drain of `;
  else if (!moves.length) said = "Nothing is allocated on ";
  return notice(stranded.length ? "bad" : success(plan), said, hostLinks(hosts, HOSTS_NAMED));
}

/** @param {Api.DrainReply} plan @param {Query} asked `survives` is what Survival said. */
export function besideSurvival({ stranded }, { survives }) {
  if (!survives || (survives === "yes") === !stranded.length) return null;
  return notice(
    "info",
    h("strong", "Survival answers another question. "),
    stranded.length
      ? "After a failure, consumers are started anew, even pinned ones, and may leave a zone that is lost. A planned move keeps them running, and in their zone."
      : "After a failure, all must start anew at once, and some servers cannot be evacuated. A drain moves them while their host still runs.",
  );
}

/** @param {Api.RoomReply} plan */
export function roomMade(plan) {
  const { moves, places, evictions, minimal } = plan;
  const work = effort(moves, evictions);
  return notice(
    success(plan),
    work ? `After ${work}, it fits on ` : "It fits already, on ",
    hostLinks(places.map(({ host }) => host)),
    !minimal && h("p", " A plan with fewer moves may exist."),
  );
}

/** @param {Api.ConsolidationReply} plan */
export function consolidated(plan) {
  const { moves, emptied, idle, spare, kept_for_survival } = plan;
  const gain = `${effort(moves)} would empty ${counted(emptied.length, "host")}: `;
  return [
    emptied.length
      ? notice(success(plan), gain, hostLinks(emptied, HOSTS_NAMED))
      : notice("info", `No ${idle.length ? "other " : ""}host can be emptied.`),
    kept_for_survival > 0 &&
      notice(
        "info",
        `${counted(kept_for_survival, "more host")} could be emptied, but then the cloud would no longer survive a loss that it survives now.`,
      ),
    spare.length > 0 &&
      notice(
        "warn",
        "Leave these empty hosts on, since survival counts on them: ",
        hostLinks(spare, HOSTS_NAMED),
      ),
    idle.length > 0 &&
      notice(
        "info",
        `Empty already, ${counted(idle.length, "host")}: `,
        hostLinks(idle, HOSTS_NAMED),
      ),
  ];
}

/** @param {Api.RebalanceReply} plan */
export function rebalanced(plan) {
  const { moves, stranded, before, after, fixed, mending_moves, fullest_before, fullest_after } =
    plan;
  const [from, to] = [before, after].map(percent);
  const fullest = fixed.length ? "the fullest host that moves can lower" : "the fullest host";
  let course = `${fullest} goes from ${from} to ${to}`;
  if (from === to)
    course = `${counted(fullest_after, "host")} would be at ${to}, and ${number(fullest_before)} now`;
  const worst = fixed.reduce((most, { fullness }) => Math.max(most, fullness), after);
  const said = moves.length
    ? `After ${effort(moves)}, ${course}.`
    : `No move ${stranded.length ? "would help" : "is worth making"}. The fullest host is at ${percent(worst)}.`;
  const isMended = !stranded.length && worst <= 1;
  const isBetter = mending_moves > 0 || from !== to;
  return [
    isMended
      ? notice(isBetter ? success(plan) : "info", said)
      : notice("bad", h("strong", "Not all is mended. "), said),
    mending_moves > 0 &&
      notice("info", `${counted(mending_moves, "move")} of these would mend something.`),
    fixed.length > 0 &&
      notice(
        "info",
        "No move can lower ",
        firstFew(fixed, (host) => h("span", hostLink(host), ` at ${percent(host.fullness)}`)),
      ),
  ];
}
