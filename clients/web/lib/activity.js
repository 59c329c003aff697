// The last weeks of auto-recall: three totals, and a bar for each day.

import { h } from "./dom.js";
import { counted, dayAndMonth, number, percent } from "./format.js";
import { panel } from "./parts.js";

const compact = new Intl.NumberFormat(undefined, { notation: "compact" });
const date = ({ day }) => dayAndMonth(day);

/** `series` are the fields to draw, one in front of the other. */
function bars(days, series, caption, describe) {
  const most = Math.max(...days.map((day) => day[series[0]]));
  const bar = (day, name) => day[name] > 0 && h(`span.${name}`, { style: { height: percent(day[name] / most) } });
  const column = (day) => h("div", { title: `${date(day)}: ${describe(day)}` }, series.map((name) => bar(day, name)));
  const label = days.filter((day) => day[series[0]]).map((day) => `${date(day)}: ${describe(day)}`);
  return h(
    "figure",
    null,
    h("figcaption", null, h("span", null, caption), h("span", null, `peak ${number(most)}`)),
    h(`div.bars.of-${series[0]}`, { role: "img", "aria-label": label.join("; ") || "None" }, days.map(column)),
  );
}

export function activityPanel(days) {
  const [prompts, fired, tokens] = ["prompts", "fired", "tokens"].map((name) => days.reduce((sum, day) => sum + day[name], 0));
  const total = (name, value, label) => h(`li.${name}`, null, h("b", null, value), " ", h("span", null, label));
  if (!prompts && !tokens) {
    return panel("Last 4 weeks", h("p.muted", null, "No prompts yet. Each one that a connected agent sends is counted here."));
  }
  return panel(
    "Last 4 weeks",
    h(
      "div.activity",
      null,
      h(
        "ul.totals",
        null,
        total("prompts", number(prompts), prompts === 1 ? "prompt" : "prompts"),
        total("fired", number(fired), "got a block"),
        total("tokens", `≈${compact.format(tokens)}`, "tokens"),
      ),
      bars(days, ["prompts", "fired"], "Prompts a day", (day) => `${counted(day.prompts, "prompt")}, ${day.fired} got a block`),
      bars(days, ["tokens"], "Tokens a day", (day) => `about ${counted(day.tokens, "token")}`),
      h("p.axis", null, h("span", null, date(days[0])), h("span", null, "Today")),
      h("small", null, "Tokens are estimated, at four characters each, and include briefings."),
    ),
  );
}
