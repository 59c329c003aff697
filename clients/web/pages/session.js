// One session, as turns in the order in which they happened.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, shortened } from "../lib/format.js";
import { empty, heading, pager, panel } from "../lib/parts.js";
import { href, pageNumber } from "../lib/routes.js";
import { turnCard } from "../lib/turns.js";

const PAGE = 20;

function unlessMissing(error) {
  if (error.code !== "not_found") throw error;
}

export async function session(route) {
  const { id, options } = route;
  const wanted = { id, project: options.project, at: options.at, limit: PAGE, offset: (pageNumber(route) - 1) * PAGE };
  const found = await call("turns", wanted).catch(unlessMissing);
  if (!found) return [heading("Session"), empty("No messages", "This session wasn't recorded, or it was forgotten.")];
  const { turns, total, offset, at, title, project, agent, todos } = found;
  const facts = [agent, turns.findLast((turn) => turn.branch)?.branch, counted(total, "turn")].filter(Boolean);
  const lead = [project && [h("a", { href: href("home", options.project ?? project) }, project), " · "], facts.join(" · ")];
  const card = (turn) => turnCard(turn, { project: options.project ?? project, marked: turn.id === at, jump: true });
  const todo = (text) => h("li", null, text);
  return [
    heading(shortened(title ?? id, 140), lead),
    h(
      "div.stack.conversation",
      null,
      todos && panel("Still to do", h("ul.bullets", null, todos.map(todo))),
      turns.map(card),
    ),
    pager(route, offset / PAGE + 1, PAGE, total),
    h("p.part.muted", null, "Session ", h("code", null, id)),
  ];
}

/** A message's turn. */
export async function surroundings({ id, session: its, project }) {
  const found = await call("turns", { id: its, project, at: id, limit: 1 }).catch(unlessMissing);
  const whole = h("a.button", { href: href("sessions", its, { at: id, project }) }, "Open the session");
  return [found?.at && turnCard(found.turns[0], { project }), h("div.actions", null, whole)];
}
