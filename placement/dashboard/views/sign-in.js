import { fill, h } from "../lib/dom.js";
import { isToken, signIn, tokenIn } from "../lib/session.js";
import { notice } from "../parts/basics.js";
import { field } from "../parts/forms.js";

/** @param {string} [reason] Why the last token was dropped. */
export default function signInForm(reason) {
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const keep = h("input", { type: "checkbox" });
  const problem = h("div", { role: "alert" }, reason && notice("bad", reason));

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const given = tokenIn(token.value.trim());
    if (isToken(given)) signIn(given, keep.checked);
    else fill(problem, notice("bad", "That is not a token: a token is plain ASCII on one line."));
  }

  return h(
    "form.card.sign-in.stack",
    { onsubmit },
    h("img", { src: "icon.svg", alt: "", width: 40, height: 40 }),
    h("h1", "Sign in to Placement"),
    problem,
    field("Token", token, [
      "The one in the link that ",
      h("code", "placement serve"),
      " prints, or Keystone's from ",
      h("code", "openstack token issue"),
      ".",
    ]),
    h("label.row", keep, "Keep it in this browser, for other tabs too"),
    h("button.button.primary", "Sign in"),
  );
}
