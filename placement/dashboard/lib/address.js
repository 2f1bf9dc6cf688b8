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

/** Note a view's settings in its address, without leaving it. @param {Query} changes */
export function remember(changes) {
  const { path, query } = here();
  history.replaceState(null, "", href(path, { ...query, ...changes }));
}
