// Every host as a cell. A band of fullness is one SVG path, so ten thousand draw at once.

import { href } from "../lib/address.js";
import { fill, h, svg } from "../lib/dom.js";
import { capitalised, counted, label, number, ordered, percent } from "../lib/format.js";
import { NEARLY_FULL, hostLink } from "./basics.js";

/** @typedef {{ host: Api.HostShares, share: number, over?: string, withheld?: string }} Cell */

const MOST_TILES = 48;
const MOST_WIDE_GROUPS = 8;
const BY_NAME = new Intl.Collator("en", { numeric: true });
const HEIGHT = 340;
const SMALLEST_CELL = 3;
const LARGEST_CELL = 28;
// The last four differ in shape as well as in colour.
const BANDS = [
  { text: "0–25%", below: 0.25, shape: square },
  { text: "25–50%", below: 0.5, shape: square },
  { text: "50–75%", below: 0.75, shape: square },
  { text: "75–90%", below: NEARLY_FULL, shape: square },
  { text: "90–100%", below: 1 + Number.EPSILON, shape: circle },
  { text: "over capacity", below: Infinity, shape: diamond },
  { text: "disabled", below: -1, shape: frame },
  { text: "down", below: -1, shape: triangle },
];
const [OVER, DISABLED, DOWN] = [5, 6, 7];

/** The host at the cursor, and how far the groups are scrolled. They outlast an update. */
const place = { host: "", scrollTop: 0 };
addEventListener("view", () => Object.assign(place, { host: "", scrollTop: 0 }));

/** @param {Cell[]} cells @param {string} [kind] The kind of aggregate that they are grouped by. */
export function heatMap(cells, kind) {
  /** @type {Map<string | null | undefined, Cell[]>} */
  const byName = new Map();
  for (const cell of cells) {
    const group = byName.get(cell.host.aggregate) ?? [];
    byName.set(cell.host.aggregate, group);
    group.push(cell);
  }
  const groups = [...byName].sort(
    ([a], [b]) => Number(!a) - Number(!b) || BY_NAME.compare(a ?? "", b ?? ""),
  );
  const readout = h(
    "div.readout",
    { "aria-live": "polite" },
    "Point at a host, or use the arrow keys.",
  );
  const { scrollTop } = place;
  const isLarge = cells.length > MOST_TILES;
  const area = h("div.groups", {
    class: `groups ${isLarge && groups.length > MOST_WIDE_GROUPS ? "many" : ""}`,
    onscroll: () => (place.scrollTop = area.scrollTop),
  });
  const drawn = groups.map(([name, members]) => {
    const title = name
      ? h("a.name", { href: href("hosts", { member_of: name }) }, name)
      : `In no ${kind}`;
    return h(
      "div",
      { role: "group", "aria-label": name ?? undefined },
      kind && h("h3", title, h("small", ` ${counted(members.length, "host")}`)),
      isLarge ? grid(members, cells.length, area, readout) : tiles(members),
    );
  });
  fill(area, drawn);
  requestAnimationFrame(() => setTimeout(() => (area.scrollTop = scrollTop)));
  return h("div.padded.stack", area, isLarge && readout, legend(cells));
}

/** @param {Cell} cell */
function bandOf({ host: { state }, share, over }) {
  if (state === "down") return DOWN;
  if (state === "disabled" && !over) return DISABLED;
  return over ? OVER : BANDS.findIndex(({ below }) => Math.min(share, 1) < below);
}

/** A host's sum can hide a provider that is over-committed, or has no capacity. @param {Cell} cell */
function reading({ share, over, withheld }) {
  if (over && share <= 1) return "Over";
  return withheld && !over && share >= 1 ? "Reserved" : percent(share);
}

/** @param {Api.HostShares} host */
function details({ resources, state, over_committed = [] }) {
  const shares = ordered(Object.keys(resources)).map(
    (name) =>
      `${label(name)} ${over_committed.includes(name) && resources[name] <= 1 ? "over capacity" : percent(resources[name])}`,
  );
  return [...(state ? [capitalised(state)] : []), ...shares].join(" · ");
}

/** The class that a cell's share is of. @param {Cell} cell */
function cause({ host: { resources }, share, over }) {
  return label(
    over ?? ordered(Object.keys(resources)).find((name) => resources[name] === share) ?? "",
  );
}

/** A few hosts have room for their names. @param {Cell[]} cells */
function tiles(cells) {
  const tile = (/** @type {Cell} */ cell) =>
    h(
      `a.tile.band-${bandOf(cell)}`,
      { href: href(`hosts/${cell.host.uuid}`), title: `${cell.host.name}\n${details(cell.host)}` },
      h("span", cell.host.name),
      h(
        "b",
        reading(cell),
        " ",
        h("small", { class: cell.host.state }, cell.host.state ?? cause(cell)),
      ),
    );
  return h("div.tiles", cells.map(tile));
}

/** @param {Cell[]} cells */
function legend(cells) {
  const counts = BANDS.map(() => 0);
  for (const cell of cells) counts[bandOf(cell)]++;
  const keys = BANDS.map(({ text, shape }, band) => {
    const swatch = svg(
      "svg",
      { viewBox: "0 0 12 12", "aria-hidden": "true" },
      svg("path", { class: `band-${band}`, d: shape(0, 0, 12) }),
    );
    return (
      (band <= OVER || counts[band] > 0) && h("li", swatch, text, h("b", number(counts[band])))
    );
  });
  return h("ul.legend", { "aria-label": "Hosts in each band" }, keys);
}

/**
 * @param {Cell[]} cells
 * @param {number} all How many there are in all groups, which share one size of cell.
 * @param {HTMLElement} area
 * @param {HTMLElement} readout
 */
function grid(cells, all, area, readout) {
  const cursor = svg("rect", { class: "cursor" });
  const picture = svg("svg", {
    class: "heat",
    id: `heat-${cells[0].host.aggregate ?? ""}`,
    height: Math.ceil((HEIGHT * cells.length) / all),
    tabindex: 0,
    role: "application",
    "aria-label": `Heat map of ${counted(cells.length, "host")}. Arrow keys move, and Enter opens a host.`,
  });
  let [pitch, columns] = [1, 1];
  let chosen = cells.findIndex(({ host }) => host.uuid === place.host);
  const corner = (/** @type {number} */ at) => ({
    x: (at % columns) * pitch,
    y: Math.floor(at / columns) * pitch,
  });

  /** @param {number} width */
  function draw(width) {
    pitch = Math.max(
      SMALLEST_CELL,
      Math.min(LARGEST_CELL, Math.round(Math.sqrt((area.clientWidth * HEIGHT) / all))),
    );
    columns = Math.max(1, Math.floor(width / pitch));
    const size = pitch > SMALLEST_CELL ? pitch - Math.ceil(pitch / 10) : pitch;
    const paths = BANDS.map(() => "");
    cells.forEach((cell, at) => {
      const [band, { x, y }] = [bandOf(cell), corner(at)];
      paths[band] += BANDS[band].shape(x, y, size);
    });
    picture.setAttribute("height", String(Math.ceil(cells.length / columns) * pitch));
    for (const side of ["width", "height"]) cursor.setAttribute(side, String(size));
    fill(
      picture,
      paths.map((d, band) => svg("path", { class: `band-${band}`, d })),
    );
    choose(chosen);
  }

  /** @param {number} at */
  function choose(at) {
    if (!cells[at]) return false;
    [chosen, place.host] = [at, cells[at].host.uuid];
    for (const [axis, value] of Object.entries(corner(at)))
      cursor.setAttribute(axis, String(value));
    if (!cursor.isConnected) picture.append(cursor);
    fill(readout, hostLink(cells[at].host), h("span", details(cells[at].host)));
    return true;
  }

  /** @param {MouseEvent} event */
  function point({ clientX, clientY }) {
    const { left, top } = picture.getBoundingClientRect();
    const column = Math.floor((clientX - left) / pitch);
    return column < columns && choose(Math.floor((clientY - top) / pitch) * columns + column);
  }

  const open = () => location.assign(href(`hosts/${cells[chosen].host.uuid}`));
  picture.addEventListener("pointermove", point);
  picture.addEventListener("click", (event) => point(event) && open());
  picture.addEventListener("focus", () => choose(Math.max(0, chosen)));
  picture.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (event.key === "Enter") open();
    if (!move) return;
    event.preventDefault();
    choose(chosen + move);
  });

  // Drawing changes the height, so watch an element that has none.
  const ruler = h("div");
  new ResizeObserver(([{ contentRect }]) => contentRect.width && draw(contentRect.width)).observe(
    ruler,
  );
  return h("div", ruler, picture);
}

/** @param {number} x @param {number} y @param {number} size */
function square(x, y, size) {
  return `M${x} ${y}h${size}v${size}h${-size}z`;
}

/** @param {number} x @param {number} y @param {number} size */
function circle(x, y, size) {
  return `M${x} ${y + size / 2}a1 1 0 0 0 ${size} 0a1 1 0 0 0 ${-size} 0`;
}

/** @param {number} x @param {number} y @param {number} size */
function diamond(x, y, size) {
  const half = size / 2;
  return `M${x + half} ${y}l${half} ${half} ${-half} ${half} ${-half} ${-half}z`;
}

/** @param {number} x @param {number} y @param {number} size */
function frame(x, y, size) {
  const [edge, hole] = [size / 4, size / 2];
  return `${square(x, y, size)}M${x + edge} ${y + edge}v${hole}h${hole}v${-hole}z`;
}

/** @param {number} x @param {number} y @param {number} size */
function triangle(x, y, size) {
  return `M${x} ${y}h${size}l${-size / 2} ${size}z`;
}
