// Recorded sessions as a timeline, by day.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, counted, longDay, shortened, span } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { badge, empty, heading, pager, section } from "../lib/parts.js";
import { noteProjects, projectInput } from "../lib/projects.js";
import { go, href, pageNumber } from "../lib/routes.js";
import { fileChips } from "../lib/turns.js";
import { session } from "./session.js";

const [PAGE, TURNS, FILES] = [20, 3, 5];

export async function sessions(route) {
  if (route.id) return session(route);
  const [page, project] = [pageNumber(route), route.options.project?.trim() || undefined];
  const wanted = { project, turns: TURNS, limit: PAGE, offset: (page - 1) * PAGE };
  const { sessions: found, total } = await call("sessions", wanted);
  noteProjects(found);
  function onsubmit(event) {
    event.preventDefault();
    go(href("sessions", "", Object.fromEntries(new FormData(event.target))));
  }
  const days = Map.groupBy(found, (one) => longDay(one.ended));
  return [
    heading("Sessions", total > 0 && `${counted(total, "recorded session")}, the latest first.`),
    (total > 0 || project) && h("form.line", { onsubmit }, projectInput(project), h("button", null, "Filter")),
    [...days].map(([date, ofDay]) => section(date, h("ol.timeline", null, ofDay.map(entry)))),
    !total && (project ? empty("No sessions in this project", "Check the name, or clear the filter.") : noSessions()),
    pager(route, page, PAGE, total),
  ];
}

const noSessions = () =>
  empty("No sessions yet", "Connect your agents, and what you say to them is recorded here.", "memd setup");

function entry({ session: id, title, project, agent, started, ended, turns = [], more_turns: more = 0 }) {
  const files = [...new Set(turns.flatMap((turn) => turn.files ?? []))];
  const outcome = turns.findLast((turn) => turn.outcome)?.outcome;
  const facts = [agent, counted(turns.length + more, "turn"), span(ended - started)];
  const link = { href: href("sessions", id, { project }), "data-item": true };
  return h(
    "li",
    null,
    h("time", null, clock(ended)),
    h(
      "article.card",
      null,
      h("h3", null, h("a", link, shortened(title ?? id, 140))),
      h("div.line", null, project && badge(project, "kind-note"), h("span.muted", null, facts.filter(Boolean).join(" · "))),
      outcome && h("div.excerpt", null, markdown(outcome)),
      files.length > 0 &&
        h(
          "div.chips",
          null,
          h("small", null, "Edited"),
          fileChips(files.slice(0, FILES), project),
          (files.length > FILES) && h("small", null, "and more"),
        ),
    ),
  );
}
