// What waits for a person's word: notes that contradict each other, and notes about to fade.

import { call } from "../lib/api.js";
import { difference } from "../lib/difference.js";
import { h } from "../lib/dom.js";
import { DAY, counted, percent, span } from "../lib/format.js";
import { action, empty, heading, meter, pager, section } from "../lib/parts.js";
import { forgetButton, pinButton, recordCard, summaryLine, titleOf } from "../lib/records.js";
import { href, pageNumber } from "../lib/routes.js";

const [DISPUTES, PAGE, MOST] = [10, 20, 1000];

export async function review(route) {
  const [page, project] = [pageNumber(route), route.options.project || undefined]; // an isolated one shows only by name
  const [{ contested }, { notes }] = await Promise.all([
    call("resolve", { project }),
    call("review", { project, limit: MOST }),
  ]);
  const disputes = grouped(contested);
  const first = await Promise.all(disputes.slice(0, DISPUTES).map((group) => Promise.all(group.map(whole))));
  const shown = Math.min(page, Math.ceil(notes.length / PAGE)) || 1; // settling the last one empties a page
  return [
    heading("Review", "memd retires nothing on a guess. These wait for your word."),
    section(
      "Contested",
      disputes.length
        ? h("div.stack", null, first.map(dispute))
        : empty("Nothing is contested", "When two notes seem to contradict each other, they appear here."),
      disputes.length > DISPUTES &&
        h("p.muted", null, `${disputes.length - DISPUTES} more follow as you settle these.`),
    ),
    section(
      "Fading",
      notes.length
        ? h("div.stack", null, notes.slice((shown - 1) * PAGE, shown * PAGE).map(fading))
        : empty("Nothing is about to fade", "A note that goes unused appears here well before it is archived."),
      pager(route, shown, PAGE, notes.length),
    ),
  ];
}

const whole = (note) => (note.partial ? call("get", { id: note.id }) : note);

/** Groups in which each note disputes every other, so that choosing one replaces just those beside it. */
function grouped(contested) {
  const [byId, shown, groups] = [new Map(contested.map((note) => [note.id, note])), new Set(), []];
  for (const note of contested) {
    const rivals = (note.contested_by ?? []).map((id) => byId.get(id)).filter(Boolean);
    if (!rivals.length) groups.push([note]);
    for (const rival of rivals) {
      if (shown.has(`${note.id} ${rival.id}`)) continue;
      const group = [note, rival];
      for (const other of rivals) if (group.every(({ id }) => other.contested_by.includes(id))) group.push(other);
      for (const one of group) for (const other of group) shown.add(`${one.id} ${other.id}`);
      groups.push(group);
    }
  }
  return groups;
}

async function unsettle({ superseded = [], settled }) {
  for (const id of superseded) await call("restore", { id });
  for (const [id, rival] of settled) await call("contest", { id, rival: rival || undefined });
}

function dispute(group) {
  const [others, alone] = [group.length - 1, group.length === 1];
  const beside = (note) => group.filter((other) => other !== note);
  const settle = (note, both) => () => call("resolve", { id: note.id, both, rivals: beside(note).map(({ id }) => id) });
  const done = alone ? "Settled: it is no longer in doubt." : `Settled: it replaces ${counted(others, "note")}.`;
  const side = (note) => {
    const about = titleOf(note);
    const titled = !note.text.replace(/^#+ /, "").startsWith(about.replace(/(…|\.\.\.)$/, ""));
    return h(
      "article.card",
      null,
      summaryLine({ ...note, contested: false }),
      titled && h("h3", null, about),
      difference(
        note.text,
        beside(note).map(({ text }) => text),
      ),
      h(
        "div.actions",
        null,
        action("This is right", settle(note, false), done, { tone: "primary", undo: unsettle, about }),
        alone && forgetButton(note, about),
        h("a.end", { href: href("record", note.id), "data-item": true, "aria-label": `Open: ${about}` }, "Open"),
      ),
    );
  };
  const keepAll = action(
    others > 1 ? "All are right" : "Both are right",
    settle(group[0], true),
    "Settled: none is replaced.",
    {
      undo: unsettle,
    },
  );
  const lead = alone
    ? "This note is in doubt."
    : `The one that you choose replaces the ${others > 1 ? "others" : "other"}.`;
  return h(
    "div.dispute",
    null,
    h("div.line", null, h("p.grow", null, lead), !alone && keepAll),
    h("div.sides", null, group.map(side)),
  );
}

function fading(note) {
  const about = titleOf(note);
  const keep = (undo) => () => call("observe_memory_usage", { memory_ids: [note.id], undo });
  const outlook =
    note.days_left > 0 ? `weak enough to archive in ${span(note.days_left * DAY)}` : "soon to be archived";
  return recordCard(
    note,
    h(
      "div.actions",
      null,
      h("span.chance.grow", null, meter(note.strength), `${percent(note.strength)}, ${outlook}`),
      action("Keep", keep(false), "Kept: it counts as used today.", {
        undo: keep(true),
        hint: "Count it as used today",
        about,
      }),
      pinButton(note, about),
      forgetButton(note, about),
    ),
  );
}
