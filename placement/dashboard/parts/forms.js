// Fields whose values live in the view's address.

import { here, href, remember } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { wholeId } from "../lib/names.js";
import { reload } from "./region.js";

const TYPING_PAUSE_MS = 200;

/** @param {string} title @param {Child} control @param {Child} [help] */
export function field(title, control, help) {
  return h("div.field", h("label", h("span", title), control), help && h("small", help));
}

/** @param {string} name @param {string} title @param {string} placeholder @param {Attributes} [attributes] */
export function textField(name, title, placeholder, attributes = {}) {
  const usual = { type: "search", autocomplete: "off", spellcheck: "false" };
  return field(
    title,
    h("input", { ...usual, name, placeholder, value: here().query[name], ...attributes }),
  );
}

/** For what is pasted. @param {string} name @param {string} title @param {string} placeholder @param {number} rows @param {Child} [help] */
export function areaField(name, title, placeholder, rows, help, required = true) {
  const area = h(
    "textarea",
    { name, rows, placeholder, required, spellcheck: "false" },
    here().query[name],
  );
  area.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) area.form?.requestSubmit();
  });
  return field(title, area, help);
}

/** @param {string} name @param {string} title @param {[value: string, text: string][]} choices */
export function choiceField(name, title, choices, usual = "") {
  const chosen = here().query[name] ?? usual;
  // An address may hold a value that the list does not offer.
  const all =
    !chosen || choices.some(([value]) => value === chosen)
      ? choices
      : [...choices, [chosen, chosen]];
  const options = all.map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return field(title, h("select", { name, "aria-label": title }, options));
}

/**
 * A form that writes its values to the address, and reloads the regions that read them. A field
 * marked `data-live` does so while it is typed in; half a trait or UUID would only be refused.
 * @param {Child} fields
 * @param {Element[]} regions
 */
export function filters(fields, ...regions) {
  const form = h("form.filters", fields, h("button", { hidden: true }));
  const values = () =>
    Object.fromEntries(
      [...new FormData(form)].map(([name, value]) => [name, wholeId(String(value).trim())]),
    );
  let applied = JSON.stringify(values());
  let timer = 0;

  function apply() {
    clearTimeout(timer);
    const wanted = values();
    if (!form.isConnected || JSON.stringify(wanted) === applied || !form.checkValidity()) return;
    applied = JSON.stringify(wanted);
    remember(wanted);
    reload(...regions);
  }

  form.addEventListener("change", apply);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    apply();
  });
  form.addEventListener("input", ({ target }) => {
    clearTimeout(timer);
    if (target instanceof HTMLInputElement && ("live" in target.dataset || !target.value)) {
      timer = setTimeout(apply, TYPING_PAUSE_MS);
    }
  });
  return form;
}

/**
 * A form that is answered only when it is sent. Each question has its own address.
 * @param {Child} fields
 * @param {string} verb
 * @param {Element} answer
 */
export function question(fields, verb, answer) {
  const form = h("form.card.filters", fields, h("button.button.primary", verb));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const values = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    const address = href(here().path, { ...Object.fromEntries(values), run: 1 });
    if (address !== location.hash) history.pushState(null, "", address);
    reload(answer);
  });
  return form;
}
