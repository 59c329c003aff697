// What the person has taught: the lessons that they wrote or pinned, their rules, and those found in sessions.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LESSON_TAG } from "../lib/lesson-actions.js";
import { empty, heading, pager, section } from "../lib/parts.js";
import { projectInput } from "../lib/projects.js";
import { forgetButton, lessonCard, pinButton, recordCard, titleOf } from "../lib/records.js";
import { go, href, pageNumber } from "../lib/routes.js";
import { shareButton } from "../lib/sharing.js";

const [PAGE, MOST] = [20, 1000];

export async function lessons(route) {
  const project = route.options.project?.trim() || undefined;
  const [{ lessons: found }, written, rules] = await Promise.all([
    call("lessons", { project, limit: MOST }),
    notesFor(project, { kind: "note", tags: [LESSON_TAG] }),
    notesFor(project, { kind: "rule" }),
  ]);
  const page = Math.min(pageNumber(route), Math.ceil(found.length / PAGE)) || 1; // dropping the last one empties a page
  const notes = (title, all) => page === 1 && all.length > 0 && section(title, h("div.stack", null, all.map(noteCard)));
  function onsubmit(event) {
    event.preventDefault();
    go(href("lessons", "", Object.fromEntries(new FormData(event.target))));
  }
  return [
    heading(
      "Lessons",
      "Your corrections and standing instructions. Agents get the most important at the start of a session.",
    ),
    h(
      "form.toolbar",
      { onsubmit },
      projectInput(project),
      h("button", null, "Filter"),
      h("a.button.end", { href: href("add", "", { kind: "lesson", project }) }, "Add a lesson"),
    ),
    notes("Written by you", written),
    section(
      "Found in your sessions",
      found.length
        ? h("div.stack", null, found.slice((page - 1) * PAGE, page * PAGE).map(lessonCard))
        : empty("None found", "When you correct an agent or give it a standing instruction, that appears here."),
      pager(route, page, PAGE, found.length),
    ),
    notes("Rules", rules),
  ];
}

/** The current notes that hold in a project: its own, and the global ones. */
export async function notesFor(project, filters) {
  const list = async (params) => (await call("list", { ...filters, ...params, limit: MOST })).records;
  const [all, own] = await Promise.all([list(), project ? list({ project }) : []]);
  const global = all.filter((note) => !(project && note.project));
  return [...new Map([...own, ...global].map((note) => [note.id, note])).values()].filter((note) => !note.outdated);
}

function noteCard(note) {
  const [about, tone] = [titleOf(note), "quiet"];
  const edit = { href: href("record", note.id, { edit: "yes" }), "aria-label": `Correct: ${about}` };
  return recordCard(
    { ...note, tags: note.tags?.filter((tag) => tag !== LESSON_TAG) },
    h(
      "div.actions",
      null,
      h("a.button.quiet", edit, "Correct"),
      pinButton(note, about, tone),
      shareButton(note, { tone, about }),
      forgetButton(note, about, tone),
    ),
  );
}
