import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";

/**
 * Hosts falling away, reason by reason. Each host is counted under one reason, so they add up.
 * @param {{ hosts: number, message: string }[]} reasons
 * @param {number} fitting
 */
export function funnel(reasons, fitting) {
  const all = reasons.reduce((sum, reason) => sum + reason.hosts, fitting);
  /** @param {string} figure @param {string} text @param {number} left @param {number} lost */
  const step = (figure, text, left, lost) => {
    const part = (/** @type {number} */ count) => ({ "--share": count / all });
    const track = h(
      "div.track",
      left > 0 && h("i.left", part(left)),
      lost > 0 && h("i.lost", part(lost)),
    );
    return h(
      "li",
      h("b", figure),
      h("span", text),
      track,
      h("small", lost > 0 && `${number(left)} left`),
    );
  };
  let left = all;
  return h(
    "ol.funnel",
    step(number(all), all === 1 ? "host" : "hosts", all, 0),
    reasons.map(({ hosts, message }) => step(`−${number(hosts)}`, message, (left -= hosts), hosts)),
    step(number(fitting), fitting === 1 ? "fits" : "fit", fitting, 0),
  );
}
