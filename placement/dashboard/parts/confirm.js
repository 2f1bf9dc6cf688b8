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
 * @param {() => Promise<boolean>} action.isDone Whether things are now as it would leave them.
 * @param {string} action.done
 * @param {boolean} [action.destroys]
 */
export function confirmAction({ title, body, verb, write, isDone, done, destroys }) {
  let mayBeWritten = false;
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
  const dialog = h("dialog", { "aria-label": title, onclose }, form);

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      // A write whose reply was lost would be refused the second time, as if it were another's.
      if (!(mayBeWritten && (await isDone()))) await write();
      finish();
      toast(notice("good", done));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const said = notice("bad", refusal(error, mayBeWritten));
      mayBeWritten ||= error.isOutage;
      if (!dialog.open) return toast(said);
      fill(problem, said);
      if (error.isStale) submit.replaceWith(button("Show what is there now", finish, "primary"));
      cancel.focus();
    } finally {
      submit.disabled = false;
    }
  }

  function finish() {
    mayBeWritten = false;
    dialog.close();
    reloadAll();
  }

  function onclose() {
    dialog.remove();
    if (mayBeWritten) reloadAll();
  }

  document.body.append(dialog);
  dialog.showModal();
}

/** What a write throws if it finds that its subject is no longer as it was shown. */
export function changed(how = "This has changed since it was shown") {
  return new ApiError(409, `${how}, so nothing was written.`, "placement.concurrent_update");
}

/** @param {ApiError} error @param {boolean} mayBeWritten By an earlier try. */
function refusal(error, mayBeWritten) {
  if (error.isStale && mayBeWritten)
    return "This has changed since it was shown. The earlier try may be why.";
  if (error.isStale && error.message.includes("generation")) return changed().message;
  if (error.status === 403) return `This token may not do that. ${error.message}`;
  if (error.isOutage) return `${error.message} The change may or may not have been made.`;
  return error.message;
}

/** @param {HTMLElement} message */
export function toast(message) {
  document.querySelector(".toasts")?.replaceChildren(message);
  setTimeout(() => message.remove(), TOAST_MS);
}
