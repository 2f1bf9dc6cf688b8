// Why does this request fit, or not?

import { asked, href } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, contrasted, counted, number, withUnits } from "../lib/format.js";
import { learnNames, withNames } from "../lib/names.js";
import { inAggregate, parsedRequest } from "../lib/request.js";
import { lastSync, upperBound } from "../parts/advice.js";
import { blank, card, heading, hostLink, linkButton, notice } from "../parts/basics.js";
import { areaField, question, textField } from "../parts/forms.js";
import { funnel } from "../parts/funnel.js";
import { icon } from "../parts/icons.js";
import { region } from "../parts/region.js";

const EXAMPLES = {
  "A large server": "resources=VCPU:32,MEMORY_MB:224GiB,DISK_GB:400",
  "A server with a GPU": "resources=VCPU:8,MEMORY_MB:32GiB&resources1=VGPU:1",
  "A flavor":
    '{"vcpus": 4, "ram": 8192, "disk": 80, "properties": {"trait:HW_CPU_X86_AVX512F": "required"}}',
};

/** What a link that leads here had asked about, beyond the query. */
const LEFT_OUT = new Map([
  [
    "claim",
    "This is the query of one member, by itself. The claim also needed room for all its members together, within their affinity and its quota, and a move must keep its consumer's rules.",
  ],
  ["search", "This is how things are now. The search found nothing when it was made."],
  [
    "consumer",
    "This is its query alone, as for a new consumer. A move must also keep its zone and its group.",
  ],
]);

export default function explain() {
  const answer = region(answered);
  const help = [
    "The query of /allocation_candidates, a saved flavor's name, or what ",
    h("code", "openstack flavor show"),
    " prints.",
  ];
  const fields = [
    areaField("request", "Query or flavor", "resources=VCPU:4,MEMORY_MB:8GiB", 3, help),
    textField("provider", "Only this host", "Any host"),
    textField("member_of", "In aggregate", "Any"),
  ];
  return [
    heading("Explain", "Why a request fits, or does not"),
    question(fields, "Explain", answer),
    answer,
  ];
}

/** @param {string} request */
function addressOf(request) {
  return href("explain", { request, ...asked("provider") });
}

async function answered() {
  const { request, provider, member_of } = asked("request", "provider", "member_of");
  if (!request) {
    const links = Object.entries(EXAMPLES).map(([text, example]) =>
      h("a.button", { href: addressOf(example) }, text),
    );
    return blank(
      "explain",
      "Ask about a request",
      "Paste one above, or try an example.",
      h("div.row", links),
    );
  }
  const body = { ...parsedRequest(request), provider, plus: inAggregate(member_of) };
  const explanation = await post("/ext/explain", body);
  if (explanation.query.includes("member_of")) await learnNames();
  return shown(explanation);
}

/** @param {Api.Post["/ext/explain"]} explanation */
function shown(explanation) {
  const { reasons, matching_hosts, enabled_hosts, nearest, suggestions, hints } = explanation;
  const closed = matching_hosts - enabled_hosts;
  const message = `${closed === 1 ? "takes" : "take"} no new work`;
  const fallen = closed ? [...reasons, { hosts: closed, message }] : reasons;
  const leftOut = LEFT_OUT.get(asked("of").of);
  const sides = [
    suggestions.length > 0 && card("What would fit", h("ul.items", suggestions.map(suggestion))),
    nearest.length > 0 &&
      card(
        "Nearest hosts",
        h(
          "ul.items",
          nearest.map((host) => h("li", hostLink(host), host.reasons.map(objection))),
        ),
      ),
  ];
  return h(
    "div.stack",
    h("div", { role: "status" }, verdict(explanation)),
    leftOut && notice("info", leftOut),
    upperBound(explanation),
    hints.map(({ code, message }) => code !== "only_disabled" && notice("warn", message)),
    card("Where the hosts fall away", [
      funnel(fallen, enabled_hosts),
      h("footer.more", h("code", withNames(explanation.query)), lastSync(explanation)),
    ]),
    sides.some(Boolean) && h("div.columns.even", sides),
  );
}

/** @param {Api.Post["/ext/explain"]} explanation */
function verdict({ verdict, hosts, matching_hosts, enabled_hosts, upper_bound }) {
  const { request, provider, member_of, of } = asked("request", "provider", "member_of", "of");
  const room = linkButton(
    "Make room",
    href("plans/make_room", { request, on: provider, member_of }),
  );
  const closed = matching_hosts - enabled_hosts;
  if (verdict === "fits" && !enabled_hosts)
    return notice(
      "bad",
      h("strong", "It fits only where no work is taken. "),
      `Each host with room is disabled, down or closed to it. `,
      !provider && room,
    );
  if (verdict === "fits")
    return notice(
      upper_bound || of === "claim" ? "info" : "good",
      h(
        "strong",
        of === "claim" ? "One member has room. " : upper_bound ? "It may fit. " : "It fits. ",
      ),
      `${number(enabled_hosts)} of ${counted(hosts, "host")} can take it.`,
      closed > 0 && ` So could ${number(closed)} more, but they take no new work.`,
    );
  if (verdict === "not_now")
    return notice(
      "bad",
      h("strong", "It does not fit now. "),
      "It would if less were allocated. ",
      room,
    );
  return notice("bad", h("strong", "It can never fit. "), "Freeing capacity would not help.");
}

/** @param {Api.Explanation["suggestions"][0]} suggestion */
function suggestion({ message, query, matching_hosts }) {
  const text = capitalised(withUnits(message));
  return h(
    "li",
    h(
      "a.suggestion",
      { href: addressOf(query), title: query },
      h("span", text),
      h("small", `fits ${counted(matching_hosts, "host")}`),
      icon("arrow"),
    ),
  );
}

/** @param {Api.HostReason} reason */
function objection({ message, subject, requested, available, limit }) {
  const figure = available ?? limit;
  if (requested === undefined || figure === undefined) return h("p.muted", message);
  const [wanted, there] = contrasted(subject, requested, figure);
  const figures = `: ${wanted} asked, ${there} ${available === undefined ? "set" : "free"}`;
  return h("p.muted", message.replace(/ \([^(]*\)$/, ""), figures);
}
