// How a turn looks: the request and its outcome, then files, commits and what went wrong. The steps between are folded.

import { h } from "./dom.js";
import { capitalised, counted, moment, shortened } from "./format.js";
import { markdown } from "./markdown.js";
import { badge } from "./parts.js";
import { turnActions } from "./records.js";
import { href } from "./routes.js";

const [LONG, FILES, SETBACKS] = [1200, 8, 4];
const TONES = { failed: "bad", refused: "warn", interrupted: "warn" };
const THEIRS = { "follow-up": "You added", answer: "You answered", refusal: "You refused" };

/** Its content is built when it is first opened. `name` keeps it open over a redraw. */
export function fold(name, label, content) {
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(h("div.stack", null, content()));
  return h("details.fold", { "data-fold": name, ontoggle }, h("summary", null, label));
}

/** Cut at a paragraph's end, outside a code block. */
function opening(text) {
  const ends = [...text.slice(0, LONG).matchAll(/\n\s*\n/g)].map(({ index }) => text.slice(0, index));
  const whole = ends.findLast((start) => start.length > LONG / 4 && start.split("```").length % 2);
  return whole ?? `${text.slice(0, LONG).replace(/\s+\S{0,40}$/, "")}…`;
}

function prose(name, text) {
  if (text.length <= 1.25 * LONG) return markdown(text);
  return h("div.abridged", null, markdown(opening(text)), fold(name, "The whole text", () => markdown(text)));
}

export function fileChips(files, project) {
  const names = files.map((path) => path.split("/").at(-1));
  function chip(path, index) {
    const shared = names.indexOf(names[index]) !== names.lastIndexOf(names[index]);
    const label = h("code", null, shared ? path.split("/").slice(-2).join("/") : names[index]);
    const link = { href: href("file", path, { project }), title: `The history of ${path}` };
    return project ? h("a.chip.file", link, label) : h("span.chip.file", { title: path }, label);
  }
  return files.map(chip);
}

function command({ command: text, target, part, outcome, error, fix }) {
  return h(
    "div.command",
    null,
    badge(part === "edit" ? `edit ${outcome}` : (outcome ?? "ran"), TONES[outcome] ?? "plain"),
    h("code", null, shortened(text ?? target, 240)),
    error && h("samp", null, shortened(error, 300)),
    fix && h("small", null, "It passed later in the session."),
  );
}

const remark = ({ id, role, part, text }) =>
  h("div.remark", null, h("small", null, THEIRS[part] ?? capitalised(part || role)), prose(id, text));

/** The first few, and the rest folded. */
const few = (name, items, most, noun) => [
  items.slice(0, most),
  items.length > most && fold(name, counted(items.length - most, `more ${noun}`), () => h("div.chips", null, items.slice(most))),
];

export function turnCard(turn, { project, marked = false, jump = false } = {}) {
  const { id, time, speaker, request, reply, plan, remarks = [], files = [], commands = [], commits = [] } = turn;
  const setbacks = [...commands.filter(({ outcome }) => outcome in TONES), ...(turn.undone ?? [])];
  const [theirs, steps] = [true, false].map((own) => remarks.filter(({ part }) => part in THEIRS === own));
  const outcome = reply ?? (!request && steps.at(-1)?.text);
  const folded = [steps.length > 0 && counted(steps.length, "remark"), commands.length > 0 && counted(commands.length, "command")];
  const commit = ({ hash, message }) =>
    h("div.command", null, badge("commit", "good"), h("code", null, hash && `${hash.slice(0, 8)} `, message.split("\n")[0]));
  return h(
    "article.turn",
    { "aria-current": marked && "true", "data-start": marked && jump, tabindex: marked && -1 },
    h(
      "div.asked",
      null,
      h(
        "div.line",
        null,
        request && h("b", null, speaker ?? "You"),
        h("a.muted", { href: href("record", id), "data-item": true }, moment(time)),
        ["interrupted", "rewound", "outdated"].map((state) => turn[state] && badge(state, "warn")),
      ),
      request && prose(`${id} request`, request),
    ),
    h(
      "div.answered",
      null,
      theirs.map(remark),
      plan && fold(`${id} plan`, "The approved plan", () => markdown(plan)),
      outcome && prose(`${id} reply`, outcome),
      files.length > 0 && h("div.chips", null, h("small", null, "Edited"), few(`${id} files`, fileChips(files, project), FILES, "file")),
      commits.map(commit),
      few(`${id} setbacks`, setbacks.map(command), SETBACKS, "failed or refused step"),
      h(
        "footer",
        null,
        folded.some(Boolean) && fold(`${id} steps`, `Steps: ${folded.filter(Boolean).join(", ")}`, () => [steps.map(remark), commands.map(command)]),
        turnActions(turn),
      ),
    ),
  );
}
