// Every write goes through this dialog.

import { ApiError } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button, notice } from "./basics.js";
import { reloadAll } from "./region.js";

const TOAST_MS = 6000;

/**
 * @param {object} action
 * @param {string} action.title
 * @param {Child} action.body
 * @param {string} action.verb
 * @param {() => Promise<unknown>} action.write It must fail if what was shown has changed.
 * @param {string} action.done
 * @param {boolean} [action.destroys]
 */
export function confirmAction({ title, body, verb, write, done, destroys }) {
  const problem = h("div", { role: "alert" });
  const cancel = button("Cancel", () => dialog.close());
  const submit = h(`button.button.${destroys ? "danger" : "primary"}`, verb);
  const form = h(
    "form.stack",
    { onsubmit },
    h("h2", title),
    body,
    problem,
    h("footer", cancel, submit),
  );
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      await write();
      finish();
      toast(notice("good", done));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const said = notice("bad", refusal(error));
      if (!dialog.open) return toast(said);
      fill(problem, said);
      if (error.isStale) submit.replaceWith(button("Show what is there now", finish, "primary"));
      cancel.focus();
    } finally {
      submit.disabled = false;
    }
  }

  function finish() {
    dialog.close();
    reloadAll();
  }

  document.body.append(dialog);
  dialog.showModal();
}

/** @param {ApiError} error */
function refusal(error) {
  if (error.isStale) return "This has changed since it was shown, so nothing was written.";
  if (error.status === 403) return `This token may not do that. ${error.message}`;
  if (error.isOutage) return `${error.message} The change may or may not have been made.`;
  return error.message;
}

/** @param {HTMLElement} message */
function toast(message) {
  document.querySelector(".toasts")?.replaceChildren(message);
  setTimeout(() => message.remove(), TOAST_MS);
}
