// Adding a note, a rule or a lesson. The form outlives a failed save and a visit to another page.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { AS_LESSON } from "../lib/lesson-actions.js";
import { checkbox, failure, field, heading, toast } from "../lib/parts.js";
import { projectInput } from "../lib/projects.js";
import { undoRemember } from "../lib/remembering.js";
import { go, href } from "../lib/routes.js";
import { savesOnControlEnter, tagsIn } from "./editor.js";

const KINDS = new Map([
  [
    "note",
    ["Note", "A fact or a decision. An agent gets it when a prompt is about it.", "We use Redis for the cache."],
  ],
  [
    "rule",
    [
      "Rule",
      "How work is done. It stays until a rule of the same title replaces it.",
      "Every migration needs a rollback.",
    ],
  ],
  ["lesson", ["Lesson", "A correction. It is pinned, so each session starts with it.", "Use pnpm here, never npm."]],
]);

let form;

const isBegun = () => Boolean(form?.elements.text.value.trim());

addEventListener("beforeunload", (event) => isBegun() && event.preventDefault());

export async function add({ options }) {
  if (!isBegun()) form = newForm(KINDS.has(options.kind) ? options.kind : "note", options.project ?? "");
  return [heading("Add", "Something that your agents should know."), form];
}

function newForm(firstKind, firstProject) {
  const choice = ([kind, [name, meaning]]) =>
    h(
      "label.choice",
      null,
      h("input", { type: "radio", name: "kind", value: kind, checked: kind === firstKind }),
      h("b", null, name),
      h("small", null, meaning),
    );
  const text = h("textarea", { name: "text", rows: 6, required: true, "data-start": true });
  const project = projectInput(firstProject);
  project[0].placeholder = "Every project";
  const pin = checkbox("Pin it, so that each session starts with it", "pinned");
  const problem = h("div", { role: "alert" });
  let saving = false;

  function followKind() {
    const kind = made.elements.kind.value;
    text.placeholder = KINDS.get(kind)[2];
    pin.hidden = kind === "lesson";
    save.textContent = `Add the ${kind}`;
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (saving || !text.value) return;
    saving = true;
    try {
      const kept = await call("remember", paramsOf(Object.fromEntries(new FormData(made))));
      text.value = "";
      toast(outcome(kept), { undo: () => undoRemember(kept) });
      go(href("record", kept.id));
    } catch (error) {
      fill(problem, failure(error));
    }
    saving = false;
  }

  const save = h("button.primary");
  const made = h(
    "form.panel.form.adding",
    { onsubmit, onchange: followKind, onkeydown: savesOnControlEnter, autocomplete: "off" },
    h("div.choices", { role: "radiogroup", "aria-label": "Kind" }, [...KINDS].map(choice)),
    field("Text", text, "Markdown is fine. Ctrl+Enter saves."),
    h(
      "div.fields",
      null,
      field("Project", project, "Empty, it holds everywhere."),
      field("Title", h("input", { name: "title", maxlength: 200 }), "Empty, it is the first line."),
      field("Tags", h("input", { name: "tags" }), "With commas between them."),
    ),
    pin,
    problem,
    h("div.actions", null, save),
  );
  followKind();
  return made;
}

function paramsOf({ kind, text, project, title, tags, pinned }) {
  const given = { text, project: project.trim() || undefined, title: title.trim() || undefined };
  if (kind === "lesson") return { ...given, ...AS_LESSON, tags: [...AS_LESSON.tags, ...tagsIn(tags)] };
  return { ...given, kind, tags: tagsIn(tags), pinned: Boolean(pinned) };
}

function outcome({ confirmed, newly_pinned, new_tags, redacted, superseded, contradicts }) {
  return [
    confirmed ? "This note said that already, and is now stronger." : "Added.",
    newly_pinned && "It is pinned too.",
    new_tags && `It has ${counted(new_tags.length, "new tag")}.`,
    redacted && "Its credentials or private passages were left out.",
    superseded && `It replaces ${counted(superseded.length, "earlier one")}.`,
    contradicts && `It may contradict ${counted(contradicts.length, "note")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
