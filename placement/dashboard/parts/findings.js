import { h } from "../lib/dom.js";
import { held, withUnits } from "../lib/format.js";
import { badge, blank, button, consumerLink, hostLink, notice } from "./basics.js";
import { applyFix, isRelease, mayMend } from "./releases.js";

/** @param {Finding[]} findings @param {{ remedies: boolean, warnings?: string[] }} options */
export function findingList(findings, { remedies, warnings = [] }) {
  const items = findings.map((finding) => {
    const { code, message, remedy, fixes, provider, consumer } = finding;
    /** @param {Api.AuditFix} fix */
    const fixButton = (fix) => {
      const verb = isRelease(finding, fix) ? "Release" : "Mend";
      const text = fix.host ? `Release its part on ${fix.host.name}` : verb;
      return button(text, () => applyFix(finding, fix, warnings), "small");
    };
    return h(
      "li",
      h(
        "div.row",
        badge(code === "over_committed" ? "bad" : "warn", code.replaceAll("_", " ")),
        provider && hostLink(provider),
        consumer && consumerLink(consumer.uuid, finding.name),
      ),
      h("p", withUnits(message)),
      remedies && [
        consumer &&
          h(
            "p",
            "Project ",
            h("span.name", consumer.project_id),
            ` · ${held(Object.values(consumer.allocations))}`,
          ),
        h("p.muted", withCode(withUnits(remedy))),
        fixes.length > 0 && mayMend() && h("div.row", fixes.map(fixButton)),
      ],
    );
  });
  return h("ul.items", items);
}

/** The checks that were not made. @param {Api.Get["/ext/audit"]} audit */
export function uncheckedList({ unchecked }) {
  const messages = unchecked.map(({ message }) => h("p", withCode(message)));
  return messages.length > 0 && h("div.padded", notice("info", messages));
}

/** @param {Api.Get["/ext/audit"]} audit */
export function noFindings(audit) {
  if (!audit.unchecked.length)
    return blank("check", "No findings", "To find leaks too, compare with Nova's lists.");
  return [uncheckedList(audit), blank("empty", "No findings", "But not everything was checked.")];
}

/** @param {string} text */
function withCode(text) {
  return text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));
}
