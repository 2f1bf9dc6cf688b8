// Requests and selections as people type or paste them, for the API and for the command line.

/**
 * A query, a line of a log, a saved flavor's name, or what `openstack flavor show` prints.
 * @param {string} pasted
 * @returns {{ query?: string, flavor?: string }}
 */
export function parsedRequest(pasted) {
  const text = pasted.trim();
  // The server tells a printed flavor from a name by its line break.
  if (/^\{|^\s*[+|][-=+ ]|^(ram|vcpus):/m.test(text)) return { flavor: `${text}\n` };
  if (text.includes("=")) return { query: text.replace(/\s*\n\s*/g, "") };
  return { flavor: text };
}

/** Traits are all in capitals, however they were typed. @param {string | undefined} text */
export function traitCondition(text) {
  return text?.toUpperCase().replace(/^IN:/, "in:");
}

/** A request's `plus`. @param {string | undefined} member_of */
export function inAggregate(member_of) {
  return member_of && `member_of=${encodeURIComponent(member_of)}`;
}

/** @param {string | undefined} text */
export function commaList(text) {
  return text ? text.split(/\s*,\s*/).filter(Boolean) : undefined;
}

/** @param {string | undefined} text */
export function figure(text) {
  return text ? Number(text) : undefined;
}

/** One word to a shell, whatever it holds. @param {string} text */
export function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The options that have a value. `true` is a flag. @param {Record<string, string | string[] | boolean | undefined>} given */
export function commandOptions(given) {
  return Object.entries(given).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => {
      if (!value) return [];
      return value === true ? `--${name}` : `--${name} ${shellWord(value)}`;
    }),
  );
}

/** @param {string} pasted */
export function requestOptions(pasted) {
  const { query, flavor } = parsedRequest(pasted);
  if (flavor?.includes("\n")) return [`--flavor <(printf %s ${shellWord(flavor)})`];
  return commandOptions({ query, flavor });
}
