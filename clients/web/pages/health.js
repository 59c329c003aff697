import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, counted, moment, number, percent } from "../lib/format.js";
import { badge, details, heading, meter, panel } from "../lib/parts.js";

const TONES = { ready: "good", loading: "warn", downloading: "warn", unavailable: "bad" };
const TILES = { documents: "Document sections" };
const TAGS_SHOWN = 12;

const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", null, part) : part));

export async function health() {
  const status = await call("status");
  const { activity, index, vitality, problems } = status;
  const code = (text) => h("code", null, text);
  const model = ({ name, state }) => h("span.line", null, badge(state, TONES[state]), state !== "off" && name);
  const chance = (share) => h("span.chance", null, meter(share), percent(share));
  const tile = ([name, count]) =>
    h("li.panel", null, h("b", null, number(count)), " ", TILES[name] ?? capitalised(name));
  const problem = ({ path, cause }) => h("li", null, code(path), h("div", null, withCode(cause)));
  const tags = Object.entries(vitality.mean_score_by_tag).slice(0, TAGS_SHOWN);
  return [
    heading("Health"),
    problems.length
      ? h(
          "div.notice",
          null,
          h("b", null, counted(problems.length, "problem")),
          h("ul.problems", { tabindex: 0, "aria-label": "Problems" }, problems.map(problem)),
        )
      : h("p.notice.good", null, "The daemon is running, and reports no problems."),
    h("ul.tiles", null, Object.entries(status.counts).map(tile)),
    h(
      "div.panels",
      null,
      panel(
        "Auto-recall",
        details([
          ["Prompts seen", number(activity.prompts)],
          ["Given a block", number(activity.fired)],
          ["Throttled", number(activity.throttled)],
          ["Characters injected", number(activity.characters)],
          ["Reinforcements", number(activity.reinforcements)],
          ["Cross-domain uses", number(activity.cross_domain_uses)],
        ]),
      ),
      panel(
        "Index",
        details([
          ["Passages", number(index.passages)],
          ["Embedded", index.passages > 0 && chance(index.embedded / index.passages)],
          ["Found by words only", number(index.pending)],
          ["Model", model(status.model)],
          ["Reranker", model(status.reranker)],
        ]),
      ),
      panel(
        "Strength",
        details([
          ["Last upkeep", moment(vitality.last_upkeep)],
          ["Under the threshold", counted(vitality.gc_candidates, "note")],
          ["Mean of all notes", status.counts.notes > 0 && chance(vitality.mean_score)],
          ...tags.map(([tag, strength]) => [badge(tag, "tag"), chance(strength)]),
        ]),
      ),
      panel(
        "Daemon",
        details([
          ["Version", status.version],
          ["Started", `${moment(status.started)}, as process ${status.pid}`],
          ["Recording", status.paused ? badge("paused", "warn") : badge("on", "good")],
          ["Changes to files", status.watching ? "noticed at once" : "noticed at each rescan"],
          ["Notes", code(status.brain_dir)],
          ["Data", code(status.data_dir)],
          ["Socket", code(status.socket)],
          [
            "Transcripts",
            status.transcripts.length ? h("span.list", null, status.transcripts.map(code)) : "none are watched",
          ],
        ]),
      ),
    ),
  ];
}
