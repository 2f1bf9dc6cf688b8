// Tables, and lists that come a page at a time.

import { lengthShown, noteLengthShown } from "../lib/address.js";
import { LONGEST_PAGE, markerOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, label, number, ordered, share } from "../lib/format.js";
import { button, meter } from "./basics.js";
import { failure } from "./region.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child} cell
 * @property {"lead" | "figure" | "gauge" | "wide" | "action"} [kind]
 * @property {{ direction?: "ascending" | "descending", choose: () => void }} [sort]
 */

/** @typedef {{ uuid: string, resources: Record<string, Api.Usage> }} Measured */

export const PAGE = 50;
const METER_COLUMNS = 4;

/**
 * On a narrow screen each row becomes a block, whose cells are labelled by `data-title`.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function table(columns, rows) {
  const headers = columns.map(({ title, kind, sort }) => {
    const text = sort
      ? h("button", { id: `sort-${title}`, onclick: sort.choose }, title)
      : h("span", { title }, title);
    return h("th", { scope: "col", class: kind, "aria-sort": sort?.direction }, text);
  });
  const lines = rows.map((row) =>
    h(
      "tr",
      columns.map(({ title, kind, cell }) =>
        h("td", { class: kind, "data-title": title }, cell(row)),
      ),
    ),
  );
  return h("div.table", h("table", h("thead", h("tr", headers)), h("tbody", lines)));
}

/**
 * A meter for each class. Where there are too many, the last has the others, the fullest on top.
 * @param {Measured[]} rows
 * @returns {Column<Measured>[]}
 */
export function meterColumns(rows) {
  const names = ordered(rows.flatMap(({ resources }) => Object.keys(resources)));
  const others = names.length > METER_COLUMNS ? names.splice(METER_COLUMNS - 1) : [];
  /** @type {Column<Measured>[]} */
  const columns = names.map((name) => ({
    title: label(name),
    kind: "gauge",
    cell: ({ resources }) => meter(name, resources[name]),
  }));
  /** @param {Measured} row */
  function fullestOther({ uuid, resources }) {
    const [first, ...rest] = others
      .filter((other) => other in resources)
      .sort((a, b) => share(resources[b]) - share(resources[a]))
      .map((name) => namedMeter(name, resources[name]));
    const more = h("summary", `and ${rest.length} more`);
    return [first, rest.length > 0 && h("details", { id: `others-${uuid}` }, more, rest)];
  }
  return others.length
    ? [...columns, { title: "Other", kind: "gauge", cell: fullestOther }]
    : columns;
}

/** @param {string} resourceClass @param {Api.Usage} usage */
export function namedMeter(resourceClass, usage) {
  const name = h("span.name.brief", { title: resourceClass }, label(resourceClass));
  return h("div", h("small", name), meter(resourceClass, usage));
}

/** @param {number} shown @param {number | undefined} total @param {string} [noun] */
function progress(shown, total, noun) {
  const figure = (/** @type {number} */ count) => (noun ? counted(count, noun) : number(count));
  if (shown === total) return h("span", `${figure(total)} in all`);
  return h("span", `Showing ${total ? `${number(shown)} of ${figure(total)}` : figure(shown)}`);
}

/**
 * The first page, or as many as were shown before, with buttons for the next and for all.
 * @template Item
 * @param {object} list
 * @param {(page: Query) => Promise<any>} list.fetch
 * @param {string} list.key The reply's key for the items.
 * @param {(items: Item[], reply: any) => Child} list.show
 * @param {Child | ((reply: any) => Child)} list.empty
 * @param {string} [list.noun] What the footer counts, if an item is not one row.
 */
export async function paged({ fetch, key, show, empty, noun }, limit = PAGE) {
  /** @type {Item[]} */
  const items = [];
  const [body, footer] = [h("div"), h("footer.more", { tabindex: -1 })];
  /** @type {string | null} */
  let following = null;

  /** @param {string | null} marker @param {number} length @returns {Promise<unknown>} The last reply. */
  async function add(marker, length) {
    const pages = Math.max(1, Math.ceil((length - items.length) / limit));
    const wanted = Math.min(LONGEST_PAGE, pages * limit);
    const reply = await fetch({ limit: wanted, marker });
    const { next, total } = /** @type {Page} */ (reply);
    items.push(...reply[key]);
    following = markerOf(reply);
    if (following && items.length < length) return add(following, length);
    if (marker) noteLengthShown(key, items.length);

    fill(body, show(items, reply));
    fill(
      footer,
      progress(items.length, next ? total : items.length, noun),
      following &&
        moreButtons(
          () => more(0),
          () => more(Infinity),
        ),
    );
    return reply;
  }

  /** @param {number} length */
  function more(length) {
    footer.focus({ preventScroll: true });
    fill(footer, h("span", "Loading…"));
    add(following, length).catch((error) =>
      fill(
        footer,
        failure(error, () => more(length)),
      ),
    );
  }

  const reply = await add(null, lengthShown(key));
  if (items.length) return [body, footer];
  return typeof empty === "function" ? empty(reply) : empty;
}

/**
 * The same for items that are all at hand.
 * @template Item
 * @param {Item[]} items
 * @param {(items: Item[]) => Child} show
 * @param {string} [key] Under which the address's history keeps how many were shown.
 */
export function abridged(items, show, first = 8, key = `of ${items.length}`) {
  const element = h("div", { tabindex: -1 });
  /** @param {number} count */
  function showFirst(count) {
    const grow = (/** @type {number} */ length) => () => {
      element.focus({ preventScroll: true });
      noteLengthShown(key, length);
      showFirst(length);
    };
    const more = moreButtons(grow(count + PAGE), grow(items.length));
    const footer = h("footer.more", progress(count, items.length), more);
    fill(element, show(items.slice(0, count)), count < items.length && footer);
  }
  showFirst(Math.max(first, lengthShown(key)));
  return element;
}

/** @param {() => void} more @param {() => void} all */
function moreButtons(more, all) {
  return h("span.row", button("Show more", more, "small"), button("Show all", all, "small"));
}
