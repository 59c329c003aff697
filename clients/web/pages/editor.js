// Editing a note. A draft outlives a failed save and a visit to another page.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { details, field, toast } from "../lib/parts.js";
import { refresh } from "../lib/routes.js";

const drafts = new Map(); // by id: the form, which holds the version that it was made from

/** By id, for each note that an edit has taken words out of: the one that looks most like a secret, or "". */
export const takenOut = new Map();

export const tagsIn = (text) =>
  text
    .split(",")
    .map((tag) => tag.trim())
    .filter(Boolean);

export const savesOnControlEnter = (event) =>
  event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit();

function noteTakenOut(before, after) {
  const words = ({ title, text, tags = [] }) =>
    [text, title, ...tags].join(" ").match(/[\p{L}\p{N}][^\s"'`]*[\p{L}\p{N}=]/gu) ?? [];
  const kept = new Set(words(after));
  const gone = words(before).filter((word) => !kept.has(word));
  if (gone.length) takenOut.set(after.id, gone.find((word) => word.length >= 6 && /\d/.test(word)) ?? "");
}

addEventListener("beforeunload", (event) => [...drafts.keys()].some(hasDraft) && event.preventDefault());

export const hasDraft = (id) => drafts.has(id) && Object.keys(drafts.get(id).changes()).length > 0;

export function editor(note, onClose) {
  if (!hasDraft(note.id)) drafts.set(note.id, draftOf(note));
  return Object.assign(drafts.get(note.id), { onClose }).form;
}

function draftOf(note) {
  const { id, title, text, tags = [] } = note;
  const inputs = {
    title: h("input", { value: title, maxlength: 200, required: true }),
    text: h("textarea", { rows: 12, required: true }),
    tags: h("input", { value: tags.join(", ") }),
  };
  inputs.text.value = text;
  const before = Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, input.value]));
  const problem = h("div", { role: "alert" });
  let saving = false;

  function changes() {
    const changed = Object.entries(inputs).filter(([name, input]) => input.value !== before[name]);
    return Object.fromEntries(changed.map(([name, { value }]) => [name, name === "tags" ? tagsIn(value) : value]));
  }

  function close() {
    drafts.delete(id);
    draft.onClose();
  }

  async function save(over) {
    if (!hasDraft(id)) return close();
    if (saving) return;
    saving = true;
    try {
      const saved = await call("update", { id, if_version: over.version, ...changes() });
      drafts.delete(id);
      noteTakenOut(over, saved);
      const undo = async () => {
        await call("revert", { id, if_version: saved.version });
        takenOut.delete(id);
      };
      toast(saved.redacted ? "Saved, without its credentials or private passages." : "Saved.", {
        undo: saved.version !== over.version && undo,
      });
      refresh();
    } catch (error) {
      const present = error.code === "conflict" && (await call("get", { id }).catch(() => null));
      const overtaken = present && present.version !== over.version;
      fill(problem, h("div.notice.bad", null, overtaken ? conflict(present) : error.message));
    }
    saving = false;
  }

  const conflict = (present) => [
    h("p", null, "The note has changed since you opened it, so your edit wasn't saved. It now reads:"),
    h(
      "div.panel",
      null,
      details([
        ["Title", present.title],
        ["Text", h("span.text", null, present.text)],
        ["Tags", present.tags?.join(", ") ?? "none"],
      ]),
    ),
    h("button", { type: "button", onclick: () => save(present) }, "Save mine over it"),
  ];

  function onsubmit(event) {
    event.preventDefault();
    save(note);
  }

  const form = h(
    "form.panel.form",
    { onsubmit, onkeydown: savesOnControlEnter },
    field("Title", inputs.title),
    field("Text", inputs.text, "Ctrl+Enter saves. The present title, text and tags are kept as a version."),
    field("Tags", inputs.tags, "With commas between them."),
    problem,
    h(
      "div.actions",
      null,
      h("button.primary", null, "Save"),
      h("button", { type: "button", onclick: close }, "Cancel"),
    ),
  );
  const draft = { form, changes };
  return draft;
}
