// The frame around the views, and the choice of view.

import { here, href } from "./lib/address.js";
import { fill, h } from "./lib/dom.js";
import { adoptLinkedToken, signOut, token } from "./lib/session.js";
import { blank, button, tick } from "./parts/basics.js";
import { icon } from "./parts/icons.js";
import { reloadAll } from "./parts/region.js";
import { audit } from "./views/audit.js";
import { claims } from "./views/claims.js";
import { consumers } from "./views/consumers.js";
import { drain } from "./views/drain.js";
import { explain } from "./views/explain.js";
import { changes } from "./views/history.js";
import { host } from "./views/host.js";
import { hosts } from "./views/hosts.js";
import { overview } from "./views/overview.js";
import { refusals } from "./views/refusals.js";
import { signInForm } from "./views/sign-in.js";

/** @type {[path: import("./parts/icons.js").IconName, title: string, view: () => Child][]} */
const SECTIONS = [
  ["overview", "Overview", overview],
  ["hosts", "Hosts", hosts],
  ["explain", "Explain", explain],
  ["refusals", "Refusals", refusals],
  ["consumers", "Consumers", consumers],
  ["claims", "Claims", claims],
  ["audit", "Audit", audit],
  ["history", "History", changes],
];
const THEME = "placement-theme";

const main = h("main", { tabindex: -1 });
const nav = h("nav", { "aria-label": "Views" });
const sidebar = h(
  "aside",
  button("Skip to the content", () => main.focus(), "skip"),
  h("a.brand", { href: href("") }, h("img", { src: "icon.svg", alt: "" }), "Placement"),
  nav,
  h(
    "div.tools",
    tool("refresh", "Refresh", reloadAll),
    tool("theme", "Light or dark", switchTheme),
    tool("leave", "Sign out", () => signOut()),
  ),
);

/** @param {import("./parts/icons.js").IconName} picture @param {string} title @param {() => void} onclick */
function tool(picture, title, onclick) {
  return h("button", { title, onclick }, icon(picture), h("span", title));
}

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (localStorage.getItem(THEME) ?? system) === "dark" ? "light" : "dark";
  // Going back to the system's theme means following it again.
  if (wanted === system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, wanted);
  applyTheme();
}

/** @param {string} section @param {string[]} rest */
function view(section, [name, part]) {
  if (section === "hosts" && name) return (part === "drain" ? drain : host)(unescaped(name));
  const found = SECTIONS.find(([path]) => path === section);
  return found
    ? found[2]()
    : blank("empty", "No such page", h("a", { href: href("") }, "Go to the overview"));
}

/** @param {string} segment */
function unescaped(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** @param {Event} [cause] */
function show(cause) {
  adoptLinkedToken();
  document.querySelector("dialog")?.close();
  sidebar.hidden = !token();
  if (!token()) {
    fill(main, signInForm(cause instanceof CustomEvent ? cause.detail : undefined));
    return main.querySelector("input")?.focus();
  }
  const [section, ...rest] = (here().path || "overview").split("/");
  fill(
    nav,
    SECTIONS.map(([path, title]) =>
      h("a", { href: href(path), "aria-current": path === section && "page" }, icon(path), title),
    ),
  );
  fill(main, view(section, rest));
  scrollTo(0, 0);
  if (cause) main.focus({ preventScroll: true });
}

function nameTab() {
  document.title = [main.querySelector("h1")?.textContent, "Placement"].filter(Boolean).join(" · ");
}

applyTheme();
fill(document.body, sidebar, main, h("div.toasts", { role: "status" }));
new MutationObserver(nameTab).observe(main, { childList: true, subtree: true });
addEventListener("hashchange", show);
addEventListener("session", show);
setInterval(tick, 1000);
show();
