// With a query, the best matches and why; without one, the newest records.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { eraseString } from "../lib/erasing.js";
import { factorChart, factorLegend } from "../lib/factors.js";
import { capitalised, counted, nearQuery } from "../lib/format.js";
import { checkbox, empty, failure, heading, opener, pager, section, select } from "../lib/parts.js";
import { noteProjects, projectInput } from "../lib/projects.js";
import { NOTE_KINDS, cards, recordCard, recordLink } from "../lib/records.js";
import { href, pageNumber } from "../lib/routes.js";
import { fold } from "../lib/turns.js";

const [PAGE, HITS, MOST_HITS, FACTS] = [25, 10, 200, 5];
const LEAST_RELEVANCE = 0.02; // `recall` fills its limit with whatever comes nearest
const KINDS = ["note", "message", "document", "fact", "team_note", "resource", ...NOTE_KINDS.slice(1)];
const NONE_YET = new Map([
  ["message", ["Connect your agents, and what you say to them is recorded.", "memd setup"]],
  ["document", ["Name a folder of Markdown or text, and it is searched by section.", "memd documents add ~/docs"]],
  ["fact", ["Decisions, preferences and constraints that you state in a session appear here."]],
  ["team_note", ["Notes that a repository shares appear here once you accept them.", "memd team"]],
  [
    "resource",
    [
      "Once this is on, GitHub items that your sessions mention can be stored.",
      "memd config set resources.enabled true",
    ],
  ],
]);

export async function search(route) {
  const { q = "", kind = "", project = "", archived } = route.options;
  const results = h("div.results", null, await resultsOf(route));
  let latest = 0;

  // Only the results are redrawn, so that the form keeps the focus and whatever is typed meanwhile.
  async function onsubmit(event) {
    event.preventDefault();
    const [asked, options] = [++latest, Object.fromEntries(new FormData(form))];
    const target = href("search", "", options);
    if (target !== location.hash) history.pushState(null, "", target);
    results.setAttribute("aria-busy", "true");
    const content = await resultsOf({ ...route, options }).catch(failure);
    if (asked === latest) fill(results, content).removeAttribute("aria-busy");
  }
  const query = { id: "query", name: "q", type: "search", "aria-label": "Query", autocomplete: "off" };
  const form = h(
    "form.filters",
    {
      role: "search",
      onsubmit,
      onchange: (event) => event.target.matches("select, [type=checkbox]") && onsubmit(event),
    },
    h("input.query", { ...query, value: q, placeholder: "Ask, or give a few words", "data-start": !q }),
    h("button.primary", null, "Search"),
    h(
      "div.line",
      null,
      select(
        { name: "kind", "aria-label": "Kind" },
        [["", "Any kind"], ...KINDS.map((one) => [one, capitalised(one.replace("_", " "))])],
        kind,
      ),
      projectInput(project),
      checkbox("Archived", "archived", archived),
      opener("Erase a string…", () => eraseString(), { tone: "quiet.end" }),
    ),
  );
  return [heading("Search"), form, results];
}

async function resultsOf(route) {
  const { q = "", kind, project = "", archived } = route.options;
  const filters = { kind: kind || undefined, project: project.trim() || undefined, archived: Boolean(archived) };
  try {
    return await (q.trim() ? matches(route, q, filters) : newest(route, filters));
  } catch (error) {
    if (!["invalid_params", "forbidden"].includes(error.code)) throw error;
    return failure(error); // beside the form, where it can be corrected
  }
}

async function matches(route, query, filters) {
  const page = Math.min(pageNumber(route), MOST_HITS / HITS);
  const only_project = Boolean(filters.project);
  const asked = { query, ...filters, only_project, explain: true, min_relevance: LEAST_RELEVANCE };
  const found = await call("recall", { ...asked, limit: page * HITS });
  const hits = found.hits.slice((page - 1) * HITS);
  noteProjects(found.hits);
  const turn = (label, to) => h("a.button", { href: href("search", "", { ...route.options, page: to }) }, label);
  const card = (hit) => recordCard({ ...hit, text: nearQuery(hit.text, query) }, factorChart(hit));
  const more = hits.length === HITS && page * HITS < MOST_HITS;
  return [
    notices(found),
    page === 1 && found.listing && listing(found.listing),
    hits.length
      ? section("Best matches", factorLegend(), h("div.stack", null, hits.map(card)))
      : empty(`No ${page > 1 ? "more good matches" : "good match"}`, "Try the weak matches, other words, or fewer filters."),
    !more && fold("weak", "Show weak matches", () => weakMatches(asked, found.hits)),
    h("nav.pager", { "aria-label": "Paging" }, page > 1 && turn("Previous", page - 1), more && turn("Next", page + 1)),
    page === 1 && found.linked.length > 0 && section("Linked to these", cards(found.linked)),
  ];
}

/** An element that is filled once they have come. */
function weakMatches(asked, good) {
  const box = h("div.stack", { "aria-busy": "true" });
  function show({ hits }) {
    const weak = hits.filter(({ id }) => !good.some((hit) => hit.id === id));
    if (!weak.length) return h("p.muted", null, "There are none.");
    return section(
      "Weak matches",
      h("p.muted", null, "These come nearest, but may have little to do with what you asked."),
      cards(weak.map((hit) => ({ ...hit, text: nearQuery(hit.text, asked.query) }))),
    );
  }
  call("recall", { ...asked, min_relevance: 0, limit: Math.min(good.length + PAGE, MOST_HITS) })
    .then(show, failure)
    .then((content) => fill(box, content).removeAttribute("aria-busy"));
  return box;
}

function notices({ notice = "", archived_match: id }) {
  const rest = id ? notice.slice(notice.indexOf(id)).replace(/^.*?\.( |$)/, "") : notice; // after the advice for a terminal
  return [
    id && h("p.notice", null, "The best match is archived. ", recordLink(id, "Open it"), " to read or restore it."),
    rest && h("p.notice", null, rest),
  ];
}

function listing({ subject, total, facts, entities }) {
  const chip = ({ id, name }) => h("a.chip", { href: href("graph", id) }, name);
  const rest = facts.slice(FACTS);
  return section(
    `${capitalised(subject)}: ${counted(total, "stated fact")}`,
    entities.length > 0 && h("p.chips", null, entities.map(chip)),
    cards(facts.slice(0, FACTS)),
    rest.length > 0 && h("details", null, h("summary", null, `${rest.length} more`), cards(rest)),
  );
}

async function newest(route, filters) {
  const page = pageNumber(route);
  const { records, total } = await call("list", { ...filters, limit: PAGE, offset: (page - 1) * PAGE });
  noteProjects(records);
  if (!total && NONE_YET.has(filters.kind) && !filters.project && !filters.archived) {
    return empty(`No ${filters.kind.replace("_", " ")}s yet`, ...NONE_YET.get(filters.kind));
  }
  if (!total && (filters.kind || filters.project || filters.archived)) {
    return empty("Nothing with these filters", "Take a filter off, or search by words.");
  }
  if (!total) {
    const advice =
      "Ask your agent to remember something, or keep a note yourself. Recorded messages can be searched too.";
    const nothing = empty("No notes yet", advice, 'memd remember "We use Redis for the cache."');
    nothing.append(h("a.button", { href: href("add") }, "Add a note"));
    return nothing;
  }
  const title = `Newest of ${counted(total, filters.kind ? "record" : "note")}`;
  return [section(title, cards(records)), pager(route, page, PAGE, total)];
}
