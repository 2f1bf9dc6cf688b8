// What has gone wrong, and which consumers have leaked.

import { queryString } from "../lib/address.js";
import { ApiError, get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { card, heading, notice } from "../parts/basics.js";
import { findingList, noFindings } from "../parts/findings.js";
import { field } from "../parts/forms.js";
import { paged } from "../parts/lists.js";
import { region, reload } from "../parts/region.js";

const UUID = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g;

export default function audit() {
  const [live, migrations] = [
    h("textarea", { rows: 4, required: true }),
    h("textarea", { rows: 2 }),
  ];
  const noMigrations = h("input", { type: "checkbox" });
  const minimumAge = h("input", { type: "number", min: 0, value: 24, required: true });
  /** @type {(page: Query) => Promise<Api.Audit>} */
  let fetch = (page) => get("/ext/audit", page);
  const list = region(() => paged({ fetch, key: "findings", show, empty: noFindings() }));

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const moving = uuidsIn(migrations);
    // A box left empty does not say that there are none, and a migration looks just like a leak.
    const known = moving.length > 0 || noMigrations.checked;
    const body = { live_consumers: uuidsIn(live), migrations: known ? moving : undefined };
    const min_age = minimumAge.valueAsNumber * 3600;
    fetch = async (page) => {
      if (!body.live_consumers.length)
        throw new ApiError(400, "There is no UUID among the live consumers.");
      return send("POST", `/ext/audit${queryString({ ...page, min_age })}`, body);
    };
    reload(list);
  }

  const form = h(
    "form.padded.stack",
    { onsubmit },
    h(
      "p.muted",
      "Placement cannot tell which servers still exist. Paste them, and every other consumer is listed.",
    ),
    field("Live consumers", live, h("code", "openstack server list --all-projects -f value -c ID")),
    field("Migrations under way", migrations, "Their UUIDs. They are consumers too."),
    h("label.row", noMigrations, "No migration is under way"),
    field("Spare those written in the last (hours)", minimumAge),
    h("div", h("button.button.primary", "Find leaks")),
  );
  return [
    heading("Audit", "What looks wrong, and how to mend it"),
    h("div.columns", card("Findings", list), card("Leaked consumers", form)),
  ];
}

/** Whatever surrounds them: lines, a table or JSON. @param {HTMLTextAreaElement} area */
function uuidsIn(area) {
  return [...new Set(area.value.toLowerCase().match(UUID))];
}

/** @param {Api.Finding[]} findings @param {Api.Audit} reply */
function show(findings, { omitted_projects = [], omitted_consumer_types = [] }) {
  const omitted = [
    ...omitted_projects.map((name) => `project ${name}`),
    ...omitted_consumer_types.map((name) => `type ${name}`),
  ];
  const doubt = notice(
    "warn",
    `Is the list whole? It has no consumer of ${omitted.slice(0, 5).join(", ")}${omitted.length > 5 ? " and others" : ""}.`,
  );
  return [omitted.length > 0 && h("div.padded", doubt), findingList(findings, { remedies: true })];
}
