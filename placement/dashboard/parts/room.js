// "How many more of this size fit?"

import { here, href } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, label, number, parsedAmount } from "../lib/format.js";
import { onlyProject } from "../lib/access.js";
import { upperBound } from "./advice.js";
import { card, link } from "./basics.js";
import { filters, textField } from "./forms.js";
import { region } from "./region.js";

const SIZE = [
  { key: "vcpus", title: "vCPU", resourceClass: "VCPU", usual: "4" },
  { key: "memory", title: "Memory, GiB", resourceClass: "MEMORY_MB", usual: "8" },
  { key: "disk", title: "Disk, GiB", resourceClass: "DISK_GB", usual: "80" },
];

/** @param {() => Promise<unknown>} ready Nothing is asked before this. */
export function roomCard(ready) {
  const fields = SIZE.map(({ key, title, usual }) =>
    textField(key, title, "", {
      type: "text",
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
  const amounts = SIZE.map(({ resourceClass }, at) =>
    Math.ceil(parsedAmount(resourceClass, sizes[at]?.trim() || "0", "GiB")),
  );
  const unread = SIZE[amounts.findIndex(Number.isNaN)];
  if (unread)
    return h("p.padded.muted", `${unread.title}: give a number, or a size such as 1.5TiB.`);
  const resources = SIZE.flatMap(({ resourceClass }, at) =>
    amounts[at] ? `${resourceClass}:${amounts[at]}` : [],
  );
  if (!resources.length) return h("p.padded.muted", "Give a size.");
  const query = `resources=${resources.join(",")}`;
  const fit = await post("/ext/fit", { query });
  const limits = Object.entries(fit.limited_by).sort(([, a], [, b]) => b - a);
  return h(
    "div.padded",
    { role: "status" },
    h(
      "p",
      fit.upper_bound ? "At most " : !fit.exact && "At least ",
      h("b.large", number(fit.count)),
      ` more ${fit.count === 1 ? "fits" : "fit"} on enabled hosts`,
      onlyProject() && ", if the quota allows",
    ),
    upperBound(fit),
    h(
      "p.muted",
      limits.length > 0 &&
        `First to run out: ${limits.map(([name, hosts]) => `${label(name)} on ${counted(hosts, "host")}`).join(", ")}. `,
      link("a", { href: href("explain", { request: query }) }, "Explain"),
    ),
  );
}
