// One record, whole: a note, or a message, a document's section, a fact or a resource.

import { call, settings } from "../lib/api.js";
import { decayChart } from "../lib/decay.js";
import { fill, h } from "../lib/dom.js";
import { eraseButton, eraseString } from "../lib/erasing.js";
import { capitalised, counted, moment } from "../lib/format.js";
import { lessonActions } from "../lib/lesson-actions.js";
import { markdown } from "../lib/markdown.js";
import { action, details, heading, opener, panel, section } from "../lib/parts.js";
import { cards, forgetButton, isLesson, isNote, pinButton, recordLink, speaker, summaryLine } from "../lib/records.js";
import { undoRemember } from "../lib/remembering.js";
import { go, href, refresh } from "../lib/routes.js";
import { shareButton } from "../lib/sharing.js";
import { editor, hasDraft, takenOut } from "./editor.js";
import { surroundings } from "./session.js";

export async function record({ id, options }) {
  let found;
  try {
    found = await call("get", { id, archived: true });
  } catch (error) {
    if (error.code !== "not_found" || !error.message.startsWith(`${id} expired`)) throw error;
    return [
      heading("Expired", error.message),
      h("div.actions", null, restoreButton({ id, kind: "note" }), eraseButton({ id, kind: "note" })),
    ];
  }
  const [versions, lesson, around, threshold] = await Promise.all([
    isNote(found) && versionList(found),
    isLesson(found) && !found.archived && asListed(found),
    !found.archived && found.session && said(found).then(surroundings),
    isNote(found)
      ? settings().then(
          ({ sections }) => sections.upkeep.gc_threshold,
          () => 0,
        )
      : 0,
  ]);
  return [
    heading(nameOf(found)),
    summaryLine(found),
    h(
      "div.columns",
      null,
      h(
        "div",
        null,
        notices(found),
        body(found, lesson, options.edit),
        around && section("In its session", around),
        links(found),
        versions,
      ),
      h("aside", null, panel("Strength", decayChart(found, threshold)), panel("Details", facts(found))),
    ),
  ];
}

const said = async (found) => (found.kind === "fact" ? call("get", { id: found.source }) : found);

function nameOf(found) {
  if (isLesson(found)) return "Lesson";
  return found.title || (found.kind === "message" ? `Message from ${speaker(found)}` : capitalised(found.kind));
}

/** For a note, `restore` undoes whatever keeps it, or its sources, from agents. */
const restoring = ({ id }, label, done, options) =>
  action(label, () => call("restore", { id }), done, {
    undo: () => call("restore", { id, undo: true }),
    ...options,
  });

const restoreButton = (found) =>
  restoring(found, "Restore", "Restored.", {
    tone: "primary",
    ...(!isNote(found) && { undo: () => call("forget", { id: found.id }) }),
  });

const reinstateButton = (found) =>
  restoring(
    found,
    "Make it current again",
    ({ contested_by }) => `It is current again${contested_by ? ", and contested until you say which is right" : ""}.`,
    { hint: "It and its replacement become contested" },
  );

/** A lesson with its repeats, which decide where it holds. */
async function asListed({ id, text, project }) {
  const { lessons } = await call("lessons", { project, limit: 1000 });
  return lessons.find((one) => one.id === id) ?? { id, text, projects: [project] };
}

function notices(found) {
  const notice = (...children) => h("p.notice", null, children);
  return [
    found.archived &&
      notice(`It ${isLesson(found) ? "was dropped or forgotten" : "is archived"}, so no agent is given it.`),
    found.superseded_by &&
      notice("It was replaced by ", recordLink(found.superseded_by, "a later note"), ", so no session starts with it."),
    found.contested &&
      notice(
        "It is contested. ",
        h("a", { href: href("review", "", { project: found.project }) }, "Settle it under Review"),
        ".",
      ),
    takenOut.has(found.id) && stillKept(found.id),
  ];
}

function stillKept(id) {
  const dismiss = () => takenOut.delete(id) && refresh();
  const erase = async () => (await eraseString(takenOut.get(id))) && dismiss();
  return h(
    "div.notice",
    null,
    h(
      "p",
      null,
      "What you took out is still in earlier versions, and may be in the topics and the file's name. If it is a secret, erase it.",
    ),
    h("div.actions", null, opener("Erase a string…", erase), opener("It is no secret", dismiss)),
  );
}

function body(found, lesson, atOnce) {
  const box = h("div");
  const edit = opener("Edit", () => write().querySelector("textarea").focus());
  const text = found.role === "action" ? h("pre.block", null, found.text) : markdown(found.text);
  const reading = [h("div.panel.reading", null, text), h("div.actions", null, buttons(found, lesson, edit))];
  const write = () =>
    fill(
      box,
      editor(found, () => fill(box, reading) && edit.focus()),
    );
  if (atOnce) history.replaceState(history.state, "", href("record", found.id)); // or it would open again after saving
  return (hasDraft(found.id) || atOnce) && isNote(found) && !found.archived ? write() : fill(box, reading);
}

function buttons(found, lesson, edit) {
  const { id, kind } = found;
  const standsAlone = kind !== "fact"; // a fact is forgotten and restored with its message
  const removal = (...before) => h("div.line.end", null, before, eraseButton(found));
  if (found.archived) {
    const drop = (undo) => () => call("drop_lesson", { id, undo });
    const undrop = action("Bring it back", drop(true), "It is a lesson again.", { tone: "primary", undo: drop(false) });
    return [standsAlone ? restoreButton(found) : isLesson(found) && undrop, removal()];
  }
  return [
    isNote(found) && [edit, pinButton(found), !found.outdated && shareButton(found)],
    lesson && lessonActions(lesson),
    kind === "fact" && !isLesson(found) && promoteButton(id),
    found.superseded_by && reinstateButton(found),
    found.summarises &&
      !found.superseded_by &&
      restoring(found, "Restore its sources", "Its sources are back, and the summary is archived.", {
        hint: "They take the summary's place",
      }),
    h("a.button", { href: href("graph", id) }, "Show in the graph"),
    removal(standsAlone && forgetButton(found)),
  ];
}

function promoteButton(id) {
  async function promote() {
    const note = await call("promote", { id });
    go(href("record", note.id));
    return note;
  }
  return action("Promote to a note", promote, "It is a note now.", { tone: "primary", undo: undoRemember });
}

function links(found) {
  if (found.linked) return section("Links", cards(found.linked));
  return isNote(found) && section("Links", h("p.muted", null, "None yet. Notes that are used together get linked."));
}

async function versionList(note) {
  const { versions } = await call("history", { id: note.id });
  const revert = (number) => () => call("revert", { id: note.id, number, if_version: note.version });
  const undo = ({ version }) => call("revert", { id: note.id, if_version: version });
  const row = ({ number, time, text, title, tags }, index) =>
    h(
      "details.card",
      null,
      h(
        "summary",
        null,
        h("b", null, `Version ${number}`),
        h("span.muted", null, moment(time), !index && " · present"),
      ),
      details([
        ["Title", title],
        ["Text", h("span.text", null, text)],
        ["Tags", title && (tags?.join(", ") ?? "none")],
      ]),
      index > 0 &&
        !note.archived &&
        action(`Revert to version ${number}`, revert(number), "Reverted, as a new version.", { undo }),
    );
  return section("Versions", h("div.stack", null, versions.map(row)));
}

function source({ kind, source: text }) {
  if (kind === "fact") return recordLink(text, "the message that states it");
  if (kind === "document") return null; // the title and the file say it all
  return /^https?:\/\/\S+$/.test(text) ? h("a", { href: text, rel: "noreferrer", target: "_blank" }, text) : text;
}

function facts(found) {
  const listed = (items, link) => items && h("span.list", null, items.map(link));
  const records = (ids) => listed(ids, (id) => recordLink(id));
  const at = !found.archived && (found.kind === "fact" ? found.source : found.id);
  return details([
    ["Id", h("code", null, found.id)],
    ["Written", moment(found.time)],
    ["Project", found.project || "global"],
    ["Type", found.type],
    ["Origin", found.origin],
    ["About", found.about],
    ["Agent", found.agent],
    [
      "Session",
      found.session && h("a", { href: href("sessions", found.session, { at, project: found.project }) }, found.session),
    ],
    ["Source", source(found)],
    ["Topics", found.topics?.join(", ")],
    ["Task", found.task_type],
    ["Entities", listed(found.entities, (q) => h("a", { href: href("search", "", { q }) }, q))],
    ["Used", found.use_count ? `${counted(found.use_count, "time")}, last on ${moment(found.last_used)}` : "not yet"],
    ["Expires", found.expires_at && moment(found.expires_at)],
    ["Replaces", records(found.supersedes)],
    ["Summarises", records(found.summarises)],
    ["Contested by", records(found.contested_by)],
    ["File", found.path && h("code", null, found.path)],
  ]);
}
