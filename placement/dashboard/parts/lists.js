// Tables, and lists that come a page at a time.

import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { button } from "./basics.js";
import { failure } from "./region.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child} cell
 * @property {"lead" | "figure" | "gauge" | "wide" | "action"} [kind]
 * @property {{ direction?: "ascending" | "descending", choose: () => void }} [sort]
 */

export const PAGE = 50;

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
      : h("span", title);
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
 * The first page, with a button that adds the next.
 * @template Item
 * @param {object} list
 * @param {(page: Query) => Promise<any>} list.fetch
 * @param {string} list.key The reply's key for the items, which is their name in the plural.
 * @param {(items: Item[], reply: any) => Child} list.show
 * @param {Child} list.empty
 */
export async function paged({ fetch, key, show, empty }, limit = PAGE) {
  /** @type {Item[]} */
  const items = [];
  const [body, footer] = [h("div"), h("footer.more", { tabindex: -1 })];

  /** @param {string | null} marker */
  async function add(marker) {
    const reply = await fetch({ limit, marker });
    const { next, total } = /** @type {Api.Page} */ (reply);
    items.push(...reply[key]);
    const following = next && new URLSearchParams(next.split("?")[1]).get("marker");
    const noun = key.slice(0, -1);
    const part = total && next ? `${number(items.length)} of ${counted(total, noun)}` : null;
    fill(body, show(items, reply));
    fill(
      footer,
      h("span", part ?? counted(items.length, noun)),
      following && button("Show more", () => more(following)),
    );
  }

  /** @param {string} marker */
  function more(marker) {
    footer.focus({ preventScroll: true });
    fill(footer, h("span", "Loading…"));
    add(marker).catch((error) =>
      fill(
        footer,
        failure(error, () => more(marker)),
      ),
    );
  }

  await add(null);
  return items.length ? [body, footer] : empty;
}

/**
 * The same for items that are all at hand.
 * @template Item
 * @param {Item[]} items
 * @param {string} noun
 * @param {(items: Item[]) => Child} show
 */
export function abridged(items, noun, show, first = 8) {
  const element = h("div", { tabindex: -1 });
  /** @param {number} count */
  function showFirst(count) {
    const more = button("Show more", () => {
      element.focus({ preventScroll: true });
      showFirst(count + PAGE);
    });
    const footer = h(
      "footer.more",
      h("span", `${number(count)} of ${counted(items.length, noun)}`),
      more,
    );
    fill(element, show(items.slice(0, count)), count < items.length && footer);
  }
  showFirst(first);
  return element;
}
