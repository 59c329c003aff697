// The graph around a record or an entity; without one, places to start from.

import { call } from "../lib/api.js";
import { h, svg } from "../lib/dom.js";
import { counted, number, shortened } from "../lib/format.js";
import { branches } from "../lib/layout.js";
import { badge, empty, heading, section } from "../lib/parts.js";
import { kindBadge, kindClass, recordLink, titleOf } from "../lib/records.js";
import { href } from "../lib/routes.js";

const [FEW, MANY] = [30, 100];
const HEADINGS = { person: "People", project: "Projects", tool: "Tools", file: "Files", symbol: "Symbols" };

export async function graph({ id, options }) {
  if (!id) return startingPoints();
  const limit = options.more ? MANY : FEW;
  const { nodes, edges } = await call("graph", { id, limit });
  const centre = nodes.find((node) => node.id === id) ?? nodes[0];
  const open = centre.kind === "entity" ? href("search", "", { q: centre.label }) : href("record", centre.id);
  const advice =
    "Links come from notes that are used together, and from the people, tools and files that records name.";
  return [
    heading(shortened(centre.label, 110), `The graph around this ${centre.kind}. Choose a node to move to it.`),
    h(
      "div.actions",
      null,
      h("a.button", { href: open }, centre.kind === "entity" ? "Search for it" : "Open it"),
      !options.more && nodes.length >= FEW && h("a.button", { href: href("graph", id, { more: 1 }) }, "Show more"),
      h("span.line.legend", null, [...new Set(nodes.map((node) => node.kind))].map(kindBadge)),
    ),
    edges.length
      ? [drawing(centre, nodes, edges), edgeTable(nodes, edges)]
      : empty("Nothing is connected to it yet", advice),
  ];
}

function drawing(centre, nodes, edges) {
  const { places, left, width, height } = branches(centre.id, nodes, edges);
  function curve({ source, target, relation, weight }) {
    const [inner, outer] = [places.get(source), places.get(target)].sort((one, other) => one.depth - other.depth);
    const branch = outer.parent === inner;
    const path = branch ? sweep(inner, outer) : arc(inner, outer);
    const thickness = 0.8 + Math.min(1, weight);
    return svg(
      "path",
      { d: path, class: branch ? "branch" : "across", "stroke-width": thickness },
      svg("title", null, relation),
    );
  }
  function dot(node) {
    const { x, y, side, depth, label } = places.get(node.id);
    const text = depth
      ? { x: x + 12 * side, y: y + 4, "text-anchor": side > 0 ? "start" : "end" }
      : { x, y: y + 30, "text-anchor": "middle", class: "centre" };
    const link = { href: href("graph", node.id), "data-item": true };
    return svg(
      depth ? "a" : "g",
      { class: kindClass(node.kind), ...(depth ? link : {}) },
      svg("title", null, `${node.kind}: ${node.label}`),
      svg("circle", { cx: x, cy: y, r: depth ? 6 : 11 }),
      svg("text", text, label),
    );
  }
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const viewBox = `${left} ${-height / 2} ${width} ${height}`;
  return h(
    "div.panel.canvas",
    null,
    svg(
      "svg",
      {
        viewBox,
        role: "group",
        "aria-label": "Graph",
        style: { minWidth: `${0.75 * width}px`, maxWidth: `${1.1 * width}px` },
      },
      edges.filter((edge) => places.has(edge.source) && places.has(edge.target)).map(curve),
      [...places.keys()].map((id) => dot(byId.get(id))),
    ),
  );
}

/** From the end of the inner node's label. */
function sweep(inner, outer) {
  const from = inner.x + (inner.depth ? inner.side * inner.reach : 0);
  const bend = (from + outer.x) / 2;
  return `M${from},${inner.y} C${bend},${inner.y} ${bend},${outer.y} ${outer.x},${outer.y}`;
}

/** Bowed, so that it can't be taken for a line through the nodes between. */
function arc(one, other) {
  const x = (one.x + other.x) / 2 - (one.x === other.x ? 40 * one.side : 0);
  const y = (one.y + other.y) / 2 - Math.min(90, Math.abs(one.x - other.x) / 3);
  return `M${one.x},${one.y} Q${x},${y} ${other.x},${other.y}`;
}

function edgeTable(nodes, edges) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  function end(id) {
    const { kind, label } = byId.get(id) ?? { label: id };
    const text = shortened(label, 70);
    return h("td", null, kind === "entity" ? h("a", { href: href("graph", id) }, text) : recordLink(id, text));
  }
  const row = ({ source, target, relation, weight = 0 }) =>
    h("tr", null, end(source), h("td", null, badge(relation)), end(target), h("td.figure", null, weight.toFixed(2)));
  const head = h(
    "tr",
    null,
    ["From", "Relation", "To", "Weight"].map((name) => h("th", null, name)),
  );
  const table = h("table", null, h("thead", null, head), h("tbody", null, edges.map(row)));
  return section(counted(edges.length, "connection"), h("div.panel.scrolling", null, table));
}

const chip = (id, ...label) => h("a.chip", { href: href("graph", id), "data-item": true }, label);

async function startingPoints() {
  const [{ records }, { entities }] = await Promise.all([call("list", { limit: 12 }), call("entities", { limit: 80 })]);
  const noteChip = (note) => chip(note.id, shortened(titleOf(note), 60));
  return [
    heading("Graph", "Choose where to start. Every record's page leads here too."),
    records.length > 0 && section("Recent notes", h("p.chips", null, records.map(noteChip))),
    entities.length || records.length ? entitySections(entities) : nothingYet(),
  ];
}

function entitySections(entities) {
  const entityChip = ({ id, name, count }) => chip(id, shortened(name, 50), h("small", null, number(count)));
  const byType = Map.groupBy(entities, ({ type }) => HEADINGS[type] ?? type);
  return [...byType].map(([type, ofType]) => section(type, h("p.chips", null, ofType.map(entityChip))));
}

function nothingYet() {
  const advice = "People, tools and files appear here as your sessions name them, and notes as you keep them.";
  return empty("Nothing to connect yet", advice, "memd setup");
}
