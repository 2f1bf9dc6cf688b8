import { h } from "../lib/dom.js";
import { withUnits } from "../lib/format.js";
import { applyFix } from "./actions.js";
import { badge, blank, button, consumerLink, hostLink } from "./basics.js";

/** @param {Api.Finding[]} findings @param {{ remedies: boolean }} options */
export function findingList(findings, { remedies }) {
  const items = findings.map(({ code, message, remedy, fixes, provider, consumer }) =>
    h(
      "li",
      h(
        "div.row",
        badge(code === "over_committed" ? "bad" : "warn", code.replaceAll("_", " ")),
        provider && hostLink(provider),
        consumer && consumerLink(consumer.uuid),
      ),
      h("p", withUnits(message)),
      remedies && [
        h("p.muted", withCode(withUnits(remedy))),
        fixes.length > 0 && h("div.row", fixes.map(fixButton)),
      ],
    ),
  );
  return h("ul.items", items);
}

export function noFindings() {
  return blank("check", "No findings", "Nothing is over-committed or left behind.");
}

/** @param {string} text */
function withCode(text) {
  return text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));
}

/** @param {Api.Fix} fix */
function fixButton(fix) {
  return button(
    fix.host ? `Release its part on ${fix.host.name}` : "Release",
    () => applyFix(fix),
    "small",
  );
}
