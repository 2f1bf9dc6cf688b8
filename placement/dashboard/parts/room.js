// "How many more of this size fit?"

import { here, href } from "../lib/address.js";
import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, label, number } from "../lib/format.js";
import { DISABLED } from "./actions.js";
import { card } from "./basics.js";
import { filters, textField } from "./forms.js";
import { region } from "./region.js";

const SIZE = [
  { key: "vcpus", title: "vCPU", resourceClass: "VCPU", usual: "4", scale: 1 },
  { key: "memory", title: "Memory, GiB", resourceClass: "MEMORY_MB", usual: "8", scale: 1024 },
  { key: "disk", title: "Disk, GiB", resourceClass: "DISK_GB", usual: "80", scale: 1 },
];

/** @param {() => Promise<unknown>} ready Nothing is asked before this. */
export function roomCard(ready) {
  const fields = SIZE.map(({ key, title, usual, scale }) =>
    textField(key, title, "", {
      type: "number",
      min: 0,
      step: scale > 1 ? "any" : 1,
      value: here().query[key] ?? usual,
      "data-live": true,
    }),
  );
  // The fields are read, and not the address, which cannot tell a blank from one never filled in.
  const sizes = () => fields.map((each) => each.querySelector("input")?.value);
  const answer = region(() => ready().then(() => count(sizes())));
  return card("Room for more", h("div.room", filters(fields, answer), answer));
}

/** @param {(string | undefined)[]} sizes As in `SIZE`. A blank asks for none. */
async function count(sizes) {
  const resources = SIZE.flatMap(({ resourceClass, scale }, at) => {
    const units = Math.ceil(Number(sizes[at]) * scale);
    return units > 0 ? [`${resourceClass}:${units}`] : [];
  });
  if (!resources.length) return h("p.padded.muted", "Give a size.");
  const query = `resources=${resources.join(",")}&root_required=!${DISABLED}`;
  /** @type {Api.Fit} */
  const fit = await send("POST", "/ext/fit", { query });
  const limits = Object.entries(fit.limited_by).sort(([, a], [, b]) => b - a);
  return h(
    "div.padded",
    { role: "status" },
    h(
      "p",
      !fit.exact && "At least ",
      h("b.large", number(fit.count)),
      ` more ${fit.count === 1 ? "fits" : "fit"} on enabled hosts`,
    ),
    h(
      "p.muted",
      limits.length > 0 &&
        `First to run out: ${limits.map(([name, hosts]) => `${label(name)} on ${counted(hosts, "host")}`).join(", ")}. `,
      h("a", { href: href("explain", { request: query }) }, "Explain"),
    ),
  );
}
