// How a record looks in a list.

import { call } from "./api.js";
import { h } from "./dom.js";
import { eraseButton } from "./erasing.js";
import { capitalised, day, shortened } from "./format.js";
import { lessonActions } from "./lesson-actions.js";
import { markdown } from "./markdown.js";
import { action, badge } from "./parts.js";
import { href } from "./routes.js";

export const NOTE_KINDS = ["note", "rule", "voice", "trait", "colleague", "topic", "summary"];
const OTHER_KINDS = ["message", "document", "fact", "resource", "entity"];
const PREVIEW = 420; // characters
const MARKED_UP = /^(?:```|~~~|\||[-*>] |1\. )|\*\*|\]\(/; // a first line that can't be a link's text as it is
const STATES = [
  ["pinned", "pinned", "good"],
  ["contested", "contested", "warn"],
  ["outdated", "outdated", "warn"],
  ["low_trust", "low trust", "warn"],
  ["archived", "archived", "bad"],
];

export const isNote = (record) => NOTE_KINDS.includes(record.kind);
export const isLesson = (record) => record.kind === "fact" && Boolean(record.title);
export const kindClass = (kind) => `kind-${OTHER_KINDS.includes(kind) ? kind : "note"}`;
export const kindBadge = (kind) => badge(kind.replace("_", " "), kindClass(kind));
export const speaker = (message) => message.name || capitalised(message.role ?? "");
export const titleOf = (record) => (!isLesson(record) && record.title) || shortened(record.text, 110);
export const recordLink = (id, label = id) => h("a", { href: href("record", id) }, label);

/** A document by its file's name alone. A fact's source is an id, which says nothing in a list. */
const sourceOf = ({ kind, source, path }) => kind !== "fact" && source?.slice(path ? path.lastIndexOf("/") + 1 : 0);

export function summaryLine(record) {
  const facts = [record.kind === "message" && speaker(record), record.project, sourceOf(record), day(record.time)];
  return h(
    "div.line",
    null,
    isLesson(record) ? badge("lesson", "kind-fact") : kindBadge(record.kind),
    STATES.map(([flag, label, tone]) => record[flag] && badge(label, tone)),
    h("span.muted", null, facts.filter(Boolean).join(" · ")),
    record.tags?.map((tag) => badge(tag, "tag")),
  );
}

export function recordCard(record, ...extras) {
  const [first, ...rest] = record.text.trim().split("\n");
  const title = !isLesson(record) && record.title;
  // A title that nobody chose is the text's opening, which needn't be read twice.
  const opening = shortened(first.replace(/^#+ /, ""), PREVIEW);
  const titled = title && !opening.startsWith(title.replace(/(…|\.\.\.)$/, ""));
  const isPlain = !titled && !MARKED_UP.test(first.replace(/^#+ /, ""));
  const label = isPlain ? opening : title || `${capitalised(record.kind.replace("_", " "))} of ${day(record.time)}`;
  const body = isPlain ? first.length < PREVIEW && rest.join("\n").trim() : record.text;
  const link = h("a", { href: href("record", record.id), "data-item": true }, label);
  return h(
    "article.card",
    null,
    summaryLine(record),
    h(isPlain && !first.startsWith("#") ? "h3.untitled" : "h3", null, link),
    body && h("div.excerpt.preview", null, markdown(previewOf(body))),
    extras,
  );
}

/** The first few lines. */
function previewOf(text) {
  const kept = [...text.slice(0, 2 * PREVIEW)].slice(0, PREVIEW).join("").split("\n").slice(0, 8).join("\n");
  return kept.length < text.trimEnd().length ? `${kept.trimEnd()}…` : text;
}

export const cards = (records) =>
  h(
    "div.stack",
    null,
    records.map((record) => recordCard(record)),
  );

export function forgetButton({ id, supersedes, superseded_by }, about, tone = "danger") {
  const also = supersedes && !superseded_by ? " What it replaced is current again." : "";
  return action("Forget", () => call("forget", { id }), `Archived: no agent is given it. It can be restored.${also}`, {
    tone,
    undo: () => call("restore", { id }),
    hint: `Move it to the archive.${also}`,
    about,
  });
}

/** A note that is no longer current is in no briefing, so it can only be unpinned. */
export const pinButton = ({ id, pinned = false, outdated }, about, tone) =>
  (pinned || !outdated) &&
  action(
    pinned ? "Unpin" : "Pin",
    () => call("update", { id, pinned: !pinned }),
    pinned ? "Unpinned." : "Pinned: it won't fade, and each session starts with it.",
    {
      undo: !outdated && (() => call("update", { id, pinned })),
      hint: !pinned && "Start each session with it",
      tone,
      about,
    },
  );

const OCCASIONS = new Map([
  ["correction", ["correction", "kind-fact"]],
  ["instruction", ["instruction", "kind-message"]],
  ["refusal", ["refusal", "warn"]],
  ["unsure", ["unsure, so no agent is told", "plain"]],
]);

/** One entry of the `lessons` method. */
export function lessonCard(lesson) {
  const { id, text, occasion, time, times, projects, everywhere, answers } = lesson;
  const facts = [everywhere ? "every project" : projects.join(", "), day(time), times > 1 && `said ${times} times`];
  return h(
    "article.card.lesson",
    null,
    h(
      "div.line",
      null,
      badge(...(OCCASIONS.get(occasion) ?? [occasion])),
      h("span.muted", null, facts.filter(Boolean).join(" · ")),
    ),
    h("h3.untitled", null, h("a", { href: href("record", id), "data-item": true }, shortened(text, 420))),
    answers && h("p.muted", null, "About ", h("code", null, answers)),
    h("div.actions", null, lessonActions(lesson, "quiet")),
  );
}

function outdateButton({ id, outdated = false }, { tone, about } = {}) {
  const mark = (undo) => () => call("mark_outdated", { id, undo });
  return action(
    outdated ? "Mark as still true" : "Mark as outdated",
    mark(outdated),
    outdated ? "The turn holds again." : "Marked: the turn stays readable, but no agent gets it unasked.",
    { undo: mark(!outdated), tone, about },
  );
}

/** `turn` has the `id` of one of its messages, and may have `outdated` and `request`. */
export function turnActions(turn) {
  const options = { tone: "quiet", about: turn.request && shortened(turn.request, 60) };
  return h(
    "div.actions",
    null,
    outdateButton(turn, options),
    eraseButton({ id: turn.id, kind: "turn", text: turn.request }, options),
  );
}
