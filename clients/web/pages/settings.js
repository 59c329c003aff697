// Auto-recall's settings can be changed here. The rest are shown as the daemon runs with them.

import { call, settings as settingsInForce } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { action, checkbox, details, field, heading, panel, section, select, toast } from "../lib/parts.js";
import { refresh } from "../lib/routes.js";

const MODES = [
  ["subtle", "Subtle: the records' text"],
  ["interactive", "Interactive: an offer to look"],
  ["pointer", "Pointer: ids and labels"],
  ["silent", "Silent: only reinforce"],
];
const NUMBERS = [
  [
    "relevance_threshold",
    "Relevance threshold",
    "The least chance, 0 to 1, that a record fits.",
    { min: 0, max: 1, step: "any" },
  ],
  ["max_results", "Most results", "For one prompt.", { min: 1, max: 40 }],
  ["min_interval", "Cooldown", "Seconds before the same topic comes up again.", { min: 0, max: 86_400, step: "any" }],
  ["max_chars", "Size limit", "Characters added to one prompt.", { min: 400, max: 200_000 }],
];

export async function settings() {
  const [live, inForce] = await Promise.all([call("configure_auto_recall"), settingsInForce()]);
  return [
    heading("Settings"),
    fileNotice(inForce),
    panel("Auto-recall", autoRecallForm(live)),
    section("Other settings", readOnly(inForce, live)),
  ];
}

const shown = (value) => [value].flat().join(", ") || h("span.muted", null, "not set");

function fileNotice({ file, pending, fault }) {
  const [name, changes] = [h("code", null, file), Object.entries(pending)];
  if (fault) {
    const title = h("b", null, "The daemon can't start again until the file is mended.");
    return h("div.notice.bad", null, title, h("div", null, name, ": ", fault));
  }
  return (
    changes.length > 0 &&
    h(
      "div.notice",
      null,
      h("b", null, "A restart is needed."),
      [" These changes are not in force yet. Run ", h("code", null, "memd stop"), "; the daemon starts again when it is next used."],
      h("div", null, details(changes.map(([key, value]) => [h("code", null, key), shown(value)]))),
    )
  );
}

function autoRecallForm(live) {
  const problem = h("div", { role: "alert" });
  const valueOf = (input) => ({ checkbox: input.checked, number: input.valueAsNumber })[input.type] ?? input.value;
  const reset = () => call("configure_auto_recall", { reset: true });
  async function undo() {
    await reset();
    await call("configure_auto_recall", Object.fromEntries(live.overridden.map((name) => [name, live[name]])));
  }
  async function onsubmit(event) {
    event.preventDefault();
    // Only what was changed, so that the rest goes on following the file.
    const changed = [...event.target.elements].filter((input) => input.name && valueOf(input) !== live[input.name]);
    try {
      await call("configure_auto_recall", Object.fromEntries(changed.map((input) => [input.name, valueOf(input)])));
      toast("Saved. It holds from the next prompt on.", { undo });
      refresh();
    } catch (error) {
      fill(problem, h("p.notice.bad", null, error.message));
    }
  }
  const numberField = ([name, label, hint, range]) =>
    field(label, h("input", { type: "number", name, value: live[name], required: true, ...range }), hint);
  return h(
    "form.form",
    { onsubmit },
    checkbox("Add memories to prompts", "enabled", live.enabled),
    h(
      "div.fields",
      null,
      field("Mode", select({ name: "mode" }, MODES, live.mode), "What the agent gets."),
      NUMBERS.map(numberField),
    ),
    checkbox("Let the cooldown hold back new topics too", "strict_cooldown", live.strict_cooldown),
    problem,
    h(
      "div.actions",
      null,
      h("button.primary", null, "Save"),
      live.overridden.length > 0 && [
        action("Reset", reset, "Back to what the file and the environment say.", { undo }),
        h("span.muted", null, `Set over the file: ${live.overridden.join(", ")}`),
      ],
    ),
  );
}

function readOnly({ file, sections }, live) {
  const rows = (name, table) =>
    Object.entries(table)
      .filter(([key]) => name !== "auto_recall" || !(key in live))
      .map(([key, value]) => [key, shown(value)]);
  return [
    h(
      "p.muted",
      null,
      "In force, as the daemon read them from ",
      h("code", null, file),
      " and the environment. Change one with ",
      h("code", null, "memd config set KEY VALUE"),
      ".",
    ),
    h(
      "div.panels.config",
      null,
      Object.entries(sections).map(([name, table]) => panel(name, details(rows(name, table)))),
    ),
  ];
}
