// The only way in which elements are made. Text goes into text nodes, and is never parsed.

/**
 * `h("a.button", { href }, "Open")`. A function is a listener, and `--name` a CSS variable.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} tagAndClasses
 * @param {(Attributes | Child)[]} parts
 */
export function h(tagAndClasses, ...parts) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(/** @type {Tag} */ (tag));
  if (classes.length) element.className = classes.join(" ").trim();
  return build(element, parts);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Attributes | Child)[]} parts
 */
export function svg(tag, ...parts) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);
}

/**
 * Replace what an element holds.
 * @param {HTMLElement | SVGElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  build(element, children);
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {(Attributes | Child)[]} parts
 * @returns {E}
 */
function build(element, parts) {
  for (const part of parts) {
    if (part === null || part === undefined || part === false) continue;
    if (Array.isArray(part)) build(element, part);
    else if (part instanceof Node) element.append(part);
    else if (typeof part === "object") setAttributes(element, part);
    else element.append(visible(String(part)));
  }
  return element;
}

/** A name must not reverse the text around it, or pass for another. @param {string} text */
function visible(text) {
  const escaped = (/** @type {string} */ mark) =>
    `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/(?!\s)[\p{Cc}\p{Bidi_Control}]/gu, escaped);
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {Attributes} attributes
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
}
