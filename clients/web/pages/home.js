// The projects; and for each, where its work stands, its lessons, what waits for review, and its last weeks.

import { activityPanel } from "../lib/activity.js";
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, day, dayAndMonth, shortened } from "../lib/format.js";
import { LESSON_TAG } from "../lib/lesson-actions.js";
import { markdown } from "../lib/markdown.js";
import { badge, empty, heading, panel } from "../lib/parts.js";
import { projectInput } from "../lib/projects.js";
import { titleOf } from "../lib/records.js";
import { go, href } from "../lib/routes.js";
import { fileChips, fold } from "../lib/turns.js";
import { notesFor } from "./lessons.js";

const [SHOWN, ALL] = [5, 1000];

export const home = ({ id }) => (id ? projectHome(id) : allProjects());

const totals = ({ sessions = 0, notes = 0, active }) =>
  [counted(sessions, "session"), counted(notes, "note"), active && `last active ${day(active)}`].filter(Boolean).join(" · ");

const columns = (wide, narrow) => h("div.home", null, h("div.stack", null, wide), h("div.stack", null, narrow));
const more = (target, label) => h("a.more", { href: target }, label);
const row = (id, text, aside) => h("li", null, h("a", { href: href("record", id), "data-item": true }, text), aside);

async function allProjects() {
  const [{ projects, days }, waiting] = await Promise.all([call("overview"), reviewPanel()]);
  function card(project) {
    // The dashboard takes no folders, and two repositories can have one name.
    const shared = projects.some((other) => other !== project && other.name === project.name);
    const id = shared && !project.key.startsWith("/") ? project.key : project.name;
    return h(
      "article.card.project",
      null,
      h("h2", null, h("a", { href: href("home", id), "data-item": true }, id)),
      project.title && h("p", null, shortened(project.title, 140)),
      h("small", null, totals(project)),
    );
  }
  function onsubmit(event) {
    event.preventDefault();
    go(href("home", new FormData(event.target).get("project").trim()));
  }
  const advice = "Connect your agents. Each project that you work on then gets a page here.";
  return [
    heading("Projects", "Where the work stands in each, and what memd has learnt there."),
    columns(
      [
        projects.length ? projects.map(card) : empty("No projects yet", advice, "memd setup"),
        fold("by name", "Open an isolated project", () =>
          h("form.line", { onsubmit }, projectInput(undefined, "Its name"), h("button", null, "Open")),
        ),
      ],
      [activityPanel(days), waiting],
    ),
  ];
}

async function projectHome(project) {
  const overview = call("overview", { project });
  const [found, taught, waiting, recent] = await Promise.all([
    overview,
    lessonsPanel(project),
    overview.then(({ projects }) => reviewPanel(project, projects[0].name)),
    sessionsPanel(project),
  ]);
  return [
    heading(found.projects[0].name, totals(found.projects[0])),
    columns([handoverPanel(found, project), taught], [activityPanel(found.days), waiting, recent]),
  ];
}

function editedFiles(line, project) {
  const [, names, others] = line.match(/^(.*?)(?: (and \d+ more))?$/);
  return h("div.chips", null, fileChips(names.split(", "), project), others && h("small", null, others));
}

/** The hand-over is lines of memd's own, each followed by quoted lines, most of which begin with a label or a date. */
function handoverLines(text, project) {
  return text.split(/\n(?!>)/).map((part) => {
    const [title, ...lines] = part.split(/\n> ?/);
    const [, plain, id] = title.match(/^(.*?)(?: \((\S+)\))?:?$/);
    const line = (said) => {
      const short = said.replace(/^Committed(?: (\w+))?: /, (_, hash) => `Commit: ${hash ? `\`${hash}\` ` : ""}`).replace(/^The last command failed:/, "Failed:");
      const [, label, rest] = short.match(/^((?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?= )|[A-Z][\w -]{1,24}(?=: )):? (.*)/) ?? [null, "", short];
      const content = label === "Edited" ? editedFiles(rest, project) : markdown(rest);
      return h("li", null, h("span.muted", null, /^\d/.test(label) ? dayAndMonth(`2000-${label}`) : label), content);
    };
    return [
      h("h3", null, id ? h("a", { href: href("record", id), "data-item": true }, plain) : plain),
      h("ul.handover", null, lines.map(line)),
    ];
  });
}

function handoverPanel({ handover, briefing }, project) {
  const none = briefing
    ? "There is nothing to hand over yet. After a session here, the next one is told what was done and what is left."
    : "The next session will be told nothing: memd is paused, or briefings are turned off.";
  return panel(
    "Where the work stands",
    h(
      "div.stack",
      null,
      handover ? handoverLines(handover, project) : h("p.muted", null, none),
      briefing && fold("briefing", "All that the next session will be told", () => h("div.briefing.text", null, briefing)),
    ),
  );
}

async function lessonsPanel(project) {
  const [{ lessons }, written, rules] = await Promise.all([
    call("lessons", { project, limit: ALL }),
    notesFor(project, { kind: "note", tags: [LESSON_TAG] }),
    notesFor(project, { kind: "rule" }),
  ]);
  const inForce = [...written, ...lessons.filter(({ occasion }) => occasion !== "unsure"), ...rules];
  const lesson = ({ id, text, time, times }) =>
    row(id, shortened(text, 200), h("small", null, times > 1 ? `said ${times} times` : day(time)));
  return panel(
    "Lessons in force",
    inForce.length
      ? h("ul.rows", null, inForce.slice(0, SHOWN).map(lesson))
      : h("p.muted", null, "None yet. When you correct an agent or tell it how to work, that is kept here."),
    inForce.length > 0 && more(href("lessons", "", { project }), inForce.length > SHOWN ? `All ${inForce.length} lessons` : "Correct or drop them"),
  );
}

async function reviewPanel(project, name) {
  const [{ contested }, { notes }] = await Promise.all([call("resolve", { project }), call("review", { project, limit: ALL })]);
  const here = contested.filter((note) => !project || !note.project || note.project.toLowerCase() === name.toLowerCase());
  const rows = [
    ...here.map((note) => row(note.id, titleOf(note), badge("contested", "warn"))),
    ...notes.map((note) => row(note.id, titleOf(note), badge("fading"))),
  ];
  return panel(
    "Waiting for review",
    rows.length
      ? [h("ul.rows", null, rows.slice(0, SHOWN)), more(href("review", "", { project }), `Review ${counted(rows.length, "note")}`)]
      : h("p.muted", null, "Nothing is contested or fading."),
  );
}

async function sessionsPanel(project) {
  const { sessions, total } = await call("sessions", { project, limit: SHOWN });
  const entry = ({ session, title, ended }) =>
    h(
      "li",
      null,
      h("a", { href: href("sessions", session, { project }), "data-item": true }, shortened(title ?? session, 70)),
      h("small", null, day(ended)),
    );
  const all = more(href("sessions", "", { project }), "All sessions");
  return total > 0 && panel("Latest sessions", h("ul.rows", null, sessions.map(entry)), all);
}
