// What several pages are made of.

import { fill, h } from "./dom.js";
import { capitalised, number, percent } from "./format.js";
import { href, refresh } from "./routes.js";

export const heading = (title, lead) =>
  h("header.heading", null, h("h1", { tabindex: -1 }, title), lead && h("p.muted", null, lead));

export const panel = (title, ...children) =>
  h("section.panel", { "aria-label": title }, h("h2", null, title), children);

export const section = (title, ...children) =>
  h("section.part", { "aria-label": title }, h("h2", null, title), children);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, null, text);

export const empty = (title, advice, command) =>
  h("div.empty", null, h("strong", null, title), h("p", null, advice), command && h("code", null, command));

export const failure = (error) => h("p.notice.bad", { role: "alert" }, error.message);

export const field = (label, control, hint) =>
  h("div.field", null, h("label", null, h("span", null, label), control), hint && h("small", null, hint));

export const checkbox = (label, name, checked) =>
  h("label.check", null, h("input", { type: "checkbox", name, checked: Boolean(checked) }), label);

/** `choices` are pairs of a value and its label. */
export const select = (attributes, choices, chosen) =>
  h(
    "select",
    attributes,
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** Rows are pairs of a name and a value; one without a value is left out. */
export const details = (rows) =>
  h(
    "dl",
    null,
    rows.filter(([, value]) => value).map(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
  );

export const meter = (share) =>
  h("span.meter", { "aria-hidden": "true" }, h("span", { style: { width: percent(share) } }));

export function pager(route, page, size, total) {
  const last = Math.max(1, Math.ceil(total / size));
  if (last === 1 && page === 1) return null;
  const link = (label, to, possible) =>
    possible
      ? h("a.button", { href: href(route.page, route.id, { ...route.options, at: "", page: to }) }, label)
      : h("span.button.disabled", null, label);
  return h(
    "nav.pager",
    { "aria-label": "Paging" },
    link("First", 1, page > 1),
    link("Previous", Math.min(page - 1, last), page > 1),
    h("span.muted", null, `Page ${number(page)} of ${number(last)}`),
    link("Next", page + 1, page < last),
    link("Last", last, page !== last),
  );
}

const SETTLING = 500; // milliseconds in which a second press is taken for part of the first
let fading, settling;

export function toast(text, { failed = false, undo } = {}) {
  const box = document.getElementById("toast");
  const clear = () => (box.matches(":focus-within, :has(:hover)") ? (fading = setTimeout(clear, 2000)) : fill(box));
  fill(box, h(failed ? "div.failed" : "div", null, h("span", null, text), undo && action("Undo", undo, "Undone.")));
  clearTimeout(fading);
  fading = setTimeout(clear, undo ? 30_000 : failed ? 12_000 : 4000);
}

/**
 * A button that changes something, says so, and redraws the page.
 * `done` is the message, or makes it from the result of `work`. `undo` gets that result too.
 */
export function action(label, work, done, { undo, tone = "plain", about, hint } = {}) {
  const page = document.body.classList;
  let busy = false; // not `disabled`, which would drop the keyboard's focus
  const onkeydown = (event) => event.repeat && event.key === "Enter" && event.preventDefault(); // or it would go on to the next
  async function onclick({ currentTarget }) {
    // The redraw puts another button in this one's place, so the whole page waits.
    if (busy || currentTarget.closest(".acting main, main[aria-busy]")) return;
    busy = true;
    clearTimeout(settling);
    page.add("acting");
    try {
      const result = await work();
      toast(typeof done === "function" ? done(result) : done, { undo: undo && (() => undo(result)) });
    } catch (error) {
      toast(error.message, { failed: true });
    }
    busy = false;
    settling = setTimeout(() => page.remove("acting"), SETTLING);
    refresh();
  }
  return h(
    `button.${tone}`,
    { type: "button", onclick, onkeydown, title: hint, "aria-label": about && `${label}: ${about}` },
    label,
  );
}

/** A button that only opens something. */
export const opener = (label, onclick, { tone = "plain", about } = {}) =>
  h(`button.${tone}`, { type: "button", onclick, "aria-label": about && `${label}: ${about}` }, label);

/**
 * Asks in a dialog. Resolves to the result of `work`, or to undefined if the person cancels.
 * The dialog stays open while `work` runs, and if it fails. Without `label` it only informs.
 */
export function confirmed({ title, body, label, tone = "primary", work = () => true }) {
  const problem = h("div", { role: "alert" });
  const hasField = [body].flat(Infinity).some((part) => part?.querySelector?.("input, textarea, select"));
  let busy = false;
  return new Promise((resolve) => {
    function close(result) {
      removeEventListener("hashchange", cancel);
      box.close();
      box.remove();
      resolve(result);
    }
    function cancel(event) {
      event.preventDefault();
      if (!busy) close();
    }
    async function onsubmit(event) {
      event.preventDefault();
      if (busy) return;
      busy = true;
      box.setAttribute("aria-busy", "true");
      try {
        close(await work());
      } catch (error) {
        fill(problem, h("p.notice.bad", null, capitalised(error.message)));
      }
      busy = false;
      box.removeAttribute("aria-busy");
    }
    const buttons = [
      h("button", { type: "button", onclick: cancel, autofocus: !hasField }, label ? "Cancel" : "Close"),
      // The second half of a double click was meant for the dialog before this one.
      label && h(`button.${tone}`, { onclick: (event) => event.detail > 1 && event.preventDefault() }, label),
    ];
    const box = h(
      "dialog",
      { "aria-label": title, oncancel: cancel, onkeydown: (event) => event.stopPropagation() },
      h(
        "form.form",
        { onsubmit, method: "dialog" },
        h("h2", null, title),
        body,
        problem,
        h("div.actions", null, buttons),
      ),
    );
    addEventListener("hashchange", cancel);
    document.body.append(box);
    box.showModal();
  });
}
