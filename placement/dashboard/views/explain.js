// Why does this request fit, or not?

import { asked, href } from "../lib/address.js";
import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, contrasted, counted, number, withUnits } from "../lib/format.js";
import { learnNames, withNames } from "../lib/names.js";
import { parsedRequest } from "../lib/request.js";
import { blank, card, heading, hostLink, notice } from "../parts/basics.js";
import { field, textField } from "../parts/forms.js";
import { funnel } from "../parts/funnel.js";
import { icon } from "../parts/icons.js";
import { region, reload } from "../parts/region.js";

const EXAMPLES = {
  "A large server": "resources=VCPU:32,MEMORY_MB:229376,DISK_GB:400",
  "A server with a GPU": "resources=VCPU:8,MEMORY_MB:32768&resources1=VGPU:1",
  "A flavor":
    '{"vcpus": 4, "ram": 8192, "disk": 80, "properties": {"trait:HW_CPU_X86_AVX512F": "required"}}',
};

export default function explain() {
  const answer = region(answered);
  const request = h(
    "textarea",
    {
      name: "request",
      rows: 3,
      required: true,
      spellcheck: "false",
      placeholder: "resources=VCPU:4,MEMORY_MB:8192",
    },
    asked("request").request,
  );
  const help = [
    "The query of /allocation_candidates, a saved flavor's name, or what ",
    h("code", "openstack flavor show -f json"),
    " prints.",
  ];
  const form = h(
    "form.card.ask",
    field("Query or flavor", request, help),
    h(
      "div.filters",
      textField("provider", "Only this host", "Any host"),
      h("button.button.primary", "Explain"),
    ),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const provider = String(new FormData(form).get("provider")).trim();
    const address = href("explain", { request: request.value.trim(), provider });
    if (address !== location.hash) history.pushState(null, "", address);
    reload(answer);
  });
  request.addEventListener(
    "keydown",
    ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && form.requestSubmit(),
  );
  return [heading("Explain", "Why a request fits, or does not"), form, answer];
}

/** @param {string} request */
function addressOf(request) {
  return href("explain", { request, ...asked("provider") });
}

async function answered() {
  const { request, provider } = asked("request", "provider");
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
  /** @type {Api.Explanation} */
  const explanation = await send("POST", "/ext/explain", { ...parsedRequest(request), provider });
  if (explanation.query.includes("member_of")) await learnNames();
  return shown(explanation);
}

/** @param {Api.Explanation} explanation */
function shown(explanation) {
  const { reasons, matching_hosts, nearest, suggestions, hints } = explanation;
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
    hints.map(({ message }) => notice("warn", message)),
    card("Where the hosts fall away", [
      funnel(reasons, matching_hosts),
      h("footer.more", h("code", withNames(explanation.query))),
    ]),
    sides.some(Boolean) && h("div.columns.even", sides),
  );
}

/** @param {Api.Explanation} explanation */
function verdict({ verdict, hosts, matching_hosts, query }) {
  if (verdict === "fits")
    return notice(
      "good",
      h("strong", "It fits. "),
      `${number(matching_hosts)} of ${counted(hosts, "host")} can take it.`,
    );
  if (verdict === "not_now")
    return notice(
      "bad",
      h("strong", "It does not fit now. "),
      "It would if less were allocated. ",
      h("a.button.small", { href: href("plans/make_room", { request: query }) }, "Make room"),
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
