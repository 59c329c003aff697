// Recent prompts: the block that each was given or why there was none, and what became of each candidate.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, counted, day, moment, percent } from "../lib/format.js";
import { action, badge, empty, heading, meter, pager } from "../lib/parts.js";
import { href, pageNumber } from "../lib/routes.js";

const [PAGE, KEPT] = [20, 500];
const GIVEN = ["shown", "offered", "pointed to", "named"];
const WHY_NONE = new Map([
  ["silent", "Silent mode is on, so matches are only strengthened."],
  ["no_match", "Nothing in memory was relevant enough."],
  ["no_trigger", "Nothing in it to search for."],
  ["already_delivered", "The agent already has what matches, from earlier in this session."],
  ["cooldown", "This session got a block on the same subject a moment ago."],
  ["late", "The answer came after the agent had stopped waiting."],
  ["surfaced", "What matched didn't fit the size limit."],
]);

export async function prompts(route) {
  const project = route.options.project || undefined;
  const [page, { prompts: all }] = [pageNumber(route), await call("why", { limit: KEPT, project })];
  const advice = "Once an agent is connected, each of its prompts appears here with what memd added to it.";
  return [
    heading(
      "Prompts",
      `What memd added to each recent prompt${project ? ` in ${project}` : ""}, or why it added nothing.`,
    ),
    all.length
      ? h("div.stack", null, all.slice((page - 1) * PAGE, page * PAGE).map(promptCard))
      : empty("No prompts yet", advice, "memd setup"),
    pager(route, page, PAGE, all.length),
    h(
      "p.muted.footnote",
      null,
      "Prompts aren't logged during a pause, in an excluded project or while auto-recall is off. An erasure empties this log.",
    ),
  ];
}

function promptCard(entry) {
  const { prompt, time, project, session, chars, gate, considered } = entry;
  const isMain = ({ outcome, marked }) => GIVEN.includes(outcome) || marked;
  const rest = considered.filter((found) => !isMain(found));
  const rows = (all) =>
    all.length > 0 &&
    h(
      "ul.verdicts",
      null,
      all.map((found) => verdict(found, entry)),
    );
  return h(
    "article.card.prompt",
    null,
    h(
      "div.line",
      null,
      chars ? badge("block added", "good") : badge("no block"),
      h("span.muted", null, [moment(time), project].filter(Boolean).join(" · ")),
      h("a.end", { href: href("sessions", session, { project }), title: session, "data-item": true }, "Its session"),
    ),
    h("blockquote", null, prompt || h("span.muted", null, "Its text was erased.")),
    chars ? blockOf(entry) : h("p.muted", null, whyNone(entry)),
    rows(considered.filter(isMain)),
    rest.length > 0 &&
      h(
        "details",
        null,
        h("summary", null, `${counted(rest.length, "record")} considered and left out`),
        gate && h("p.muted", null, gate),
        rows(rest),
      ),
  );
}

function whyNone({ reason, gate, considered }) {
  const marked = reason === "no_match" && considered.some(({ outcome }) => outcome.startsWith("marked unhelpful"));
  const cause = marked ? "What matches is marked as unhelpful for such prompts." : (WHY_NONE.get(reason) ?? reason);
  return gate && !considered.length ? `${cause} ${gate}` : cause;
}

function blockOf({ block, chars }) {
  const size = counted(chars, "character");
  if (!block)
    return h("p.muted", null, `Its block of ${size} wasn't kept, or quotes something that has been forgotten.`);
  return h(
    "figure",
    null,
    h("pre.block", { tabindex: 0 }, block),
    h("figcaption", null, `Exactly what the agent got: ${size}`),
  );
}

function verdict({ id, label, excerpt, time, project, relevance, outcome, marked = false }, { number }) {
  const given = GIVEN.includes(outcome);
  const mark = (undo) => () => call("mark_unhelpful", { id, number, undo });
  const done = marked ? "The mark for this prompt is off." : "It will come up less for such prompts.";
  const facts = label && [project || "global", day(time), !excerpt.startsWith(label.replace(/…$/, "")) && excerpt];
  return h(
    "li",
    { class: given && !marked && "given" },
    h("span.chance", { title: "Relevance" }, meter(relevance), percent(relevance)),
    h(
      "div",
      null,
      label ? h("a", { href: href("record", id), "data-item": true }, label) : h("span.muted", null, "It is gone."),
      facts && h("small", null, facts.filter(Boolean).join(" · ")),
    ),
    h(
      "div.line",
      null,
      marked ? badge("marked unhelpful", "warn") : h("span.outcome", null, capitalised(outcome)),
      (marked || (given && label)) &&
        action(marked ? "Take back" : "Mark unhelpful", mark(marked), done, {
          tone: "quiet",
          about: label,
          undo: mark(!marked),
        }),
    ),
  );
}
