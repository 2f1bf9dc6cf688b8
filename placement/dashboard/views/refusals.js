// Why did that fail?

import { asked, href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { learnNames, withNames } from "../lib/names.js";
import { ago, blank, heading, linkButton } from "../parts/basics.js";
import { filters, textField } from "../parts/forms.js";
import { funnel } from "../parts/funnel.js";
import { paged } from "../parts/lists.js";
import { region } from "../parts/region.js";

export default function refusals() {
  const list = region(() => refusalList(asked("request_id").request_id));
  const search = textField("request_id", "Request id", "req-…, from Nova's log or from ours", {
    "data-live": true,
  });
  return [
    heading(
      "Refusals",
      "Recent searches and claims that were refused or found no host, and why, as of then",
    ),
    h("div.card", filters(search, list), list),
  ];
}

/** @param {string | undefined} request_id Or a line of a log with one. @param {number} [limit] */
export function refusalList(request_id, limit) {
  return paged(
    {
      async fetch(page) {
        const reply = await get("/ext/refusals", { request_id, ...page });
        if (reply.refusals.some(({ query }) => query.includes("member_of"))) await learnNames();
        return reply;
      },
      key: "refusals",
      show: (/** @type {Api.Refusal[]} */ found) =>
        h(
          "ul.items",
          found.map((each) => refusal(each, found.length === 1)),
        ),
      empty: none(request_id),
    },
    limit,
  );
}

/** @param {string | undefined} request_id */
function none(request_id) {
  if (!request_id) return blank("check", "No refusals", "No recent search or claim was refused.");
  return blank(
    "refusals",
    "That request id is not on record",
    "Its search may have found hosts, which Nova's own filters then ruled out: see the scheduler's log. Or the record is gone, as only the latest are kept.",
    h(
      "div.row",
      linkButton("Explain its flavor", href("explain"), ""),
      linkButton("See what it wrote", href("history", { request_id }), ""),
    ),
  );
}

/** @param {Api.Refusal} refusal @param {boolean} open */
function refusal(
  { time, request_id, global_request_id, project_id, query, summary, reasons, claim, code },
  open,
) {
  const isWhole = query !== "" && !query.endsWith("...");
  const next = code?.includes("quota")
    ? linkButton("See the quota", href("quotas", { project_id }))
    : isWhole &&
      linkButton(
        "Explain now",
        href("explain", { request: query, of: claim ? "claim" : "search" }),
      );
  return h(
    "li",
    h("div.row.apart", h("strong", summary), next),
    h("code", withNames(readable(query))),
    h(
      "small.row",
      ago(time),
      project_id && h("span.name", project_id),
      h("span.id", request_id),
      global_request_id && h("span", "for ", h("span.id", global_request_id)),
    ),
    reasons.length > 0 &&
      h("details", { open }, h("summary", "Reason by reason"), funnel(reasons, 0)),
  );
}

/** Nova escapes a query's punctuation. @param {string} query */
function readable(query) {
  return query.replace(/%(3A|2C|21)/gi, decodeURIComponent);
}
