// A view's address is in the fragment: `#/hosts?sort=-fullness`.

/** With its `?`, and without the keys that have no value. @param {Query} query */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return text && `?${text}`;
}

/** @param {string} path @param {Query} [query] */
export function href(path, query = {}) {
  return `#/${path}${queryString(query)}`;
}

export function here() {
  const [path, ...rest] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, query: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

/** The address's values for these keys. @param {string[]} keys */
export function asked(...keys) {
  const { query } = here();
  return Object.fromEntries(keys.filter((key) => query[key]).map((key) => [key, query[key]]));
}

/** Whether any of these filters is set. @param {string[]} keys */
export function isFiltered(...keys) {
  return Object.keys(asked(...keys)).length > 0;
}

/**
 * How many items of a list were shown. The browser's history keeps it, for Back and for Refresh.
 * @param {string} list
 */
export function lengthShown(list) {
  return Number(history.state?.[list] ?? 0);
}

/** @param {string} list @param {number} length */
export function noteLengthShown(list, length) {
  history.replaceState({ ...history.state, [list]: length }, "");
}

/** Note a view's settings in its address, without leaving it. @param {Query} changes */
export function remember(changes) {
  const { path, query } = here();
  history.replaceState(null, "", href(path, { ...query, ...changes }));
}
