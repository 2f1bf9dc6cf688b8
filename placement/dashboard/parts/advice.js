// What a count, a verdict or a plan rests on.

import { now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { ago, badge, notice } from "./basics.js";

/** Why fewer may fit than is said. @param {{ unknown: string[] }[]} answers */
export function upperBound(...answers) {
  const unknown = [...new Set(answers.flatMap((each) => each.unknown))];
  return (
    unknown.length > 0 &&
    notice(
      "warn",
      h("strong", "This is an upper bound. "),
      `Nova may refuse some of it, since Placement does not know ${unknown.join("; ")}.`,
    )
  );
}

/** Nothing if Nova has never been synced. @param {{ sync_age: number | null }} answer */
export function lastSync({ sync_age }) {
  if (sync_age === null) return null;
  return h("span.muted", "Synced with Nova ", ago(new Date(now() - sync_age * 1000).toISOString()));
}

/** @param {Api.HeadroomRow} row */
export function headroomCount({ count, exact, upper_bound, unknown }) {
  if (!count && exact) return badge("bad", "none");
  const bound = upper_bound ? "at most " : exact ? "" : "at least ";
  return h(
    "span",
    { title: unknown.join("\n") },
    bound && h("span.muted", bound),
    h("b", number(count)),
  );
}

/** @param {Api.Domain} domain */
export function survivalOutcome({ survives, exact, stranded, upper_bound }) {
  if (survives) return upper_bound ? badge("info", "may survive") : badge("good", "survives");
  return exact ? badge("bad", `${number(stranded)} stranded`) : badge("warn", "not known");
}
