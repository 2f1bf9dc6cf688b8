// The frame around the views, and the choice of view.

import { learnAccess, mayOpen, onlyProject, SECTIONS } from "./lib/access.js";
import { here, href } from "./lib/address.js";
import { ApiError } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { adoptLinkedToken, signOut, token } from "./lib/session.js";
import { capitalised, isExact, setExact } from "./lib/format.js";
import { blank, button, notice, tick } from "./parts/basics.js";
import { toast } from "./parts/confirm.js";
import { icon } from "./parts/icons.js";
import { failure, reloadAll, reloadQuietly } from "./parts/region.js";

/** @typedef {import("./parts/icons.js").IconName} IconName */

const THEME = "placement-theme";
const RECHECK_MS = 3000;

let latest = 0;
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
    exactTool(),
    tool("theme", "Light or dark", switchTheme),
    tool("leave", "Sign out", () => signOut()),
  ),
);

/** @param {IconName} picture @param {string} title @param {() => void} onclick */
function tool(picture, title, onclick) {
  return h("button", { title, onclick }, icon(picture), h("span", title));
}

function exactTool() {
  const element = tool("exact", "Exact figures", () => {
    setExact(!isExact());
    element.ariaPressed = String(isExact());
    reloadAll();
  });
  element.ariaPressed = String(isExact());
  return element;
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

/**
 * A view is fetched when it is first needed, so that the first one shows sooner.
 * @param {string} section
 * @param {string[]} rest
 * @returns {Promise<(argument?: string) => Child>}
 */
async function viewAt(section, [subject, part]) {
  if (!token()) return imported("sign-in");
  if (section === "hosts" && part === "drain") {
    history.replaceState(
      null,
      "",
      href("plans/drain", { ...here().query, host: unescaped(subject) }),
    );
    section = "plans";
    subject = "drain";
  }
  const page = { hosts: "host", consumers: "consumer", plans: "plans" }[section];
  if (page && subject) {
    const view = await imported(page);
    return () => view(unescaped(subject));
  }
  const project = section === "overview" && onlyProject();
  if (project) {
    const view = await imported("project");
    return () => view(project);
  }
  if (SECTIONS.some((path) => path === section)) return imported(section);
  return () => blank("empty", "No such page", h("a", { href: href("") }, "Go to the overview"));
}

/** @param {string} name @returns {Promise<(argument?: string) => Child>} */
async function imported(name) {
  try {
    return (await import(`./views/${name}.js`)).default;
  } catch {
    // A browser does not try a failed import again until the page is reloaded.
    const again = () => location.reload();
    const error = new ApiError(0, "This view could not be fetched.");
    return () => h("div.region", { onreload: again }, failure(error, again));
  }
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
async function show(cause) {
  const turn = ++latest;
  dispatchEvent(new Event("view"));
  adoptLinkedToken();
  document.querySelector("dialog")?.close();
  const [section, ...rest] = (here().path || "overview").split("/");
  sidebar.hidden = !token();
  fill(main);
  main.ariaBusy = "true";
  await learnAccess();
  const view = await viewAt(section, rest);
  if (turn !== latest) return;
  fill(
    nav,
    SECTIONS.filter((path) => mayOpen(href(path))).map((path) =>
      h(
        "a",
        { href: href(path), "aria-current": path === section && "page" },
        icon(path),
        capitalised(path),
      ),
    ),
  );
  const reason = cause instanceof CustomEvent ? cause.detail : undefined;
  if (reason && token()) toast(notice("warn", reason));
  fill(main, view(token() ? undefined : reason));
  main.ariaBusy = "false";
  scrollTo(0, 0);
  if (!token()) main.querySelector("input")?.focus();
  else if (cause) main.focus({ preventScroll: true });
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
// Only the server knows whether a claim whose time has run out here was renewed.
setInterval(
  () => !document.hidden && main.querySelector("time.due") && reloadQuietly(),
  RECHECK_MS,
);
show();
