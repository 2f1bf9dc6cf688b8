import { svg } from "../lib/dom.js";

// Strokes on a grid of 20 by 20.
const PATHS = {
  overview: "M3 3h6v8H3zM12 3h5v4h-5zM12 10h5v7h-5zM3 14h6v3H3z",
  hosts: "M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.01M6 14h.01",
  headroom: "M3 17V11M8 17V7M13 17V9M17.5 17V3",
  survival:
    "M10 3a7 7 0 100 14 7 7 0 000-14zM10 7a3 3 0 100 6 3 3 0 000-6zM5 5l3 3M15 5l-3 3M5 15l3-3M15 15l-3-3",
  plans: "M3 6.5h12M12 3.5l3 3-3 3M17 13.5H5M8 10.5l-3 3 3 3",
  quotas: "M10 3a7 7 0 107 7h-7zM12.5 3.3v4.2h4.2a7 7 0 00-4.2-4.2z",
  exact: "M7.5 3L6 17M14 3l-1.5 14M3.5 7.5H17M3 12.5h13.5",
  explain: "M3 4h14l-5.5 6.5V16l-3 1.5v-7z",
  refusals: "M10 3a7 7 0 100 14 7 7 0 000-14zM5 5l10 10",
  consumers: "M10 2.5l6.5 3.7v7.6L10 17.5l-6.5-3.7V6.2zM3.5 6.2L10 10l6.5-3.8M10 10v7.5",
  claims: "M5 3h10v14l-5-3.5L5 17z",
  audit: "M10 2.5l6 2.2V10c0 3.5-2.5 6-6 7.5C6.5 16 4 13.5 4 10V4.7zM7.5 10l1.8 1.8 3.2-3.6",
  history: "M10 3a7 7 0 100 14 7 7 0 000-14zM10 6v4l2.5 2",
  warning: "M10 3l7.5 13.5h-15zM10 8.5v3M10 14h.01",
  info: "M10 3a7 7 0 100 14 7 7 0 000-14zM10 9.5v4M10 6.7h.01",
  check: "M4.5 10.5l3.5 3.5 7.5-8",
  lock: "M4.5 9h11v8h-11zM7 9V6a3 3 0 016 0v3",
  empty: "M3 11l2.5-7h9l2.5 7v5H3zM3 11h4l1 2h4l1-2h4",
  refresh: "M16.5 10a6.5 6.5 0 11-2-4.7L16.5 7M16.5 3v4h-4",
  theme: "M16.5 11.5A7 7 0 018.5 3.5a7 7 0 108 8z",
  leave: "M8 3H4v14h4M8 10h9M14 7l3 3-3 3",
  arrow: "M4 10h12M12 6l4 4-4 4",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
