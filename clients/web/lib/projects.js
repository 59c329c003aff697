// The project filter. Any name can be typed; those of known folders and of records seen so far are offered.

import { call } from "./api.js";
import { fill, h } from "./dom.js";

const names = new Set();
let known;

export function noteProjects(records) {
  for (const { project } of records) if (project) names.add(project);
}

export function projectInput(value, placeholder = "Any project") {
  const list = h("datalist", { id: "projects" });
  async function onfocus() {
    known ??= call("projects").catch(() => ({ folders: [] })); // the names are only a convenience
    for (const { name } of (await known).folders) names.add(name);
    fill(
      list,
      [...names].sort().map((name) => h("option", { value: name })),
    );
  }
  const fixed = { name: "project", list: "projects", "aria-label": "Project", placeholder };
  return [h("input", { ...fixed, autocomplete: "off", value, onfocus }), list];
}
