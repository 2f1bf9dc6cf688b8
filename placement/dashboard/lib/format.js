// Numbers, sizes and times as people read them.

const WHOLE = new Intl.NumberFormat("en");
const TENTHS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const NO_BREAK = "\u00a0";
const SIZES = ["MiB", "GiB", "TiB", "PiB", "EiB"];
/** The classes that are sizes, with the unit that the API counts them in. */
export const UNITS = new Map([
  ["MEMORY_MB", "MiB"],
  ["NUMA_MEMORY_MB", "MiB"],
  ["DISK_GB", "GiB"],
]);
const LABELS = new Map([
  ["VCPU", "vCPU"],
  ["PCPU", "pCPU"],
  ["MEMORY_MB", "Memory"],
  ["DISK_GB", "Disk"],
  ["VGPU", "vGPU"],
]);
/** @type {[string, number][]} */
const SPANS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

const EXACT = "placement-exact";
let exact = sessionStorage.getItem(EXACT) === "true";

/** Whether sizes are given in the API's own units, and not rounded. */
export function isExact() {
  return exact;
}

/** @param {boolean} wanted */
export function setExact(wanted) {
  sessionStorage.setItem(EXACT, String((exact = wanted)));
}

/** @param {number} value */
export function number(value) {
  return WHOLE.format(value);
}

/** @param {string} text */
export function capitalised(text) {
  return text.replace(/^./, (first) => first.toUpperCase());
}

/** `3 hosts` @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} resourceClass */
export function label(resourceClass) {
  return LABELS.get(resourceClass) ?? resourceClass;
}

/** The class that a person means, as by `memory` or `vgpu`. @param {string} text */
export function classCalled(text) {
  const typed = text.toUpperCase();
  return [...LABELS].find(([, shown]) => shown.toUpperCase() === typed)?.[0] ?? typed;
}

/** The familiar classes first, then the others by name. @param {Iterable<string>} classes */
export function ordered(classes) {
  const all = new Set(classes);
  const others = [...all].filter((name) => !LABELS.has(name)).sort();
  return [...[...LABELS.keys()].filter((name) => all.has(name)), ...others];
}

/** `768 GiB`, or a plain count. @param {string} resourceClass @param {number} count */
export function amount(resourceClass, count) {
  let step = SIZES.indexOf(UNITS.get(resourceClass) ?? "");
  if (step < 0 || exact) return exactAmount(resourceClass, count);
  for (; Math.abs(count) >= 1024 && step < SIZES.length - 1; step++) count /= 1024;
  return `${TENTHS.format(count)} ${SIZES[step]}`;
}

/** `786,432 MiB` @param {string} resourceClass @param {number} count */
export function exactAmount(resourceClass, count) {
  return [number(count), UNITS.get(resourceClass)].filter(Boolean).join(" ");
}

/**
 * A typed amount in the API's own unit, or NaN: `4096`, or for a size `4GiB`.
 * @param {string} resourceClass
 * @param {string} text
 * @param {string} [unit] That of a bare number.
 */
export function parsedAmount(resourceClass, text, unit = UNITS.get(resourceClass)) {
  const [, digits, prefix] = /^\s*(\d+(?:\.\d*)?) *(?:([MGTP])(?:iB)?)?\s*$/i.exec(text) ?? [];
  const own = SIZES.indexOf(UNITS.get(resourceClass) ?? "");
  if (own < 0) return prefix ? NaN : Number(digits);
  const given = SIZES.indexOf(prefix ? `${prefix.toUpperCase()}iB` : (unit ?? ""));
  return Number(digits) * 1024 ** (given - own);
}

/** `8 GiB` or `3,066 GiB`: the largest unit that loses nothing. @param {string} resourceClass @param {number} count */
function unrounded(resourceClass, count) {
  let step = SIZES.indexOf(UNITS.get(resourceClass) ?? "");
  for (; !exact && count && count % 1024 === 0 && step < SIZES.length - 1; step++) count /= 1024;
  return `${number(count)} ${SIZES[step]}`;
}

/** Two amounts, exactly if rounding would make them look alike. @param {string} resourceClass @param {number[]} counts */
export function contrasted(resourceClass, ...counts) {
  const [one, other] = counts.map((count) => amount(resourceClass, count));
  const unit = UNITS.get(resourceClass);
  return one === other && unit
    ? counts.map((count) => exactAmount(resourceClass, count))
    : [one, other];
}

/** `8 GiB memory`, `4 vCPU` @param {string} resourceClass @param {number} count */
export function quantity(resourceClass, count, shown = amount) {
  const name = label(resourceClass).replace(/^(Memory|Disk)$/, (word) => word.toLowerCase());
  return `${shown(resourceClass, count)} ${name}`.replaceAll(" ", NO_BREAK);
}

/** `96 of 248 GiB` @param {string} resourceClass @param {Api.Usage} usage */
export function usedOf(resourceClass, { used, capacity }) {
  const [part, whole] = [used, capacity].map((count) => amount(resourceClass, count));
  const [figure, unit] = part.split(" ");
  return `${!used || unit === whole.split(" ")[1] ? figure : part} of ${whole}`;
}

/** The sum of some allocations, in a line. @param {{ resources: Amounts }[]} allocations */
export function held(allocations) {
  /** @type {Amounts} */
  const sums = {};
  for (const { resources } of allocations) {
    for (const [name, count] of Object.entries(resources)) sums[name] = (sums[name] ?? 0) + count;
  }
  return ordered(Object.keys(sums))
    .map((name) => quantity(name, sums[name]))
    .join(`${NO_BREAK}· `);
}

/** One of the server's sentences, with `6144 MEMORY_MB` as `6 GiB memory`. Nothing is rounded. @param {string} text */
export function withUnits(text) {
  return text.replace(
    /(?<= )(\d+) (MEMORY_MB|DISK_GB)\b(?:( in use, and a capacity of )(\d+))?/g,
    (_, count, name, between, capacity) =>
      quantity(name, Number(count), unrounded) +
      (between ? between + unrounded(name, Number(capacity)) : ""),
  );
}

/** As the server counts it, even where there is no capacity. @param {Api.Usage} usage */
export function share({ used, capacity }) {
  return capacity > 0 ? used / capacity : Math.sign(used);
}

/** Only what is exactly full reads 100%. @param {number} fraction */
export function percent(fraction) {
  const rounded = Math.round(fraction * 100);
  return `${number(rounded === 100 ? 100 + Math.sign(fraction - 1) : rounded)}%`;
}

/** `2 h 5 min` @param {number} seconds @param {number} units How many to give. */
export function duration(seconds, units = 1) {
  let left = Math.max(0, Math.floor(seconds));
  const first = SPANS.findIndex(([, length]) => left >= length);
  if (first < 0) return "0 s";
  return SPANS.slice(first, first + units)
    .map(([unit, length]) => {
      const count = Math.floor(left / length);
      left -= count * length;
      return `${count} ${unit}`;
    })
    .join(" ");
}
