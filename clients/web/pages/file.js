// A file's history: the turns that changed it, the latest first.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, moment, shortened } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { badge, empty, heading } from "../lib/parts.js";
import { href } from "../lib/routes.js";

const [FEW, MANY] = [20, 200];

export async function file({ id, options: { project, more } }) {
  const { path, changes, total, notice } = await call("blame", { path: id, project, limit: more ? MANY : FEW });
  const home = h("a", { href: href("home", project) }, project);
  const rest = h("a.button", { href: href("file", id, { project, more: 1 }) }, "Show earlier changes");
  return [
    heading(path.split("/").at(-1), [home, " · ", h("code", null, path), ` · changed in ${counted(total, "recorded turn")}`]),
    total ? h("div.stack.conversation", null, changes.map((one) => change(one, project))) : empty("No recorded change", notice),
    !more && total > FEW && h("div.actions", null, rest),
  ];
}

function change({ id, time, session, agent, request, proposal, outcome, commit, subject, inferred, outdated }, project) {
  const link = { href: href("sessions", session, { at: id, project }), "data-item": true };
  return h(
    "article.card",
    null,
    h("div.line", null, h("span.muted", null, [moment(time), agent].filter(Boolean).join(" · ")), outdated && badge("outdated", "warn")),
    h("h3", null, h("a", link, shortened(request ?? "Open the turn", 240))),
    proposal && h("p.muted", null, `In answer to: ${proposal}`),
    outcome && markdown(outcome),
    commit &&
      h("div.command", null, badge(inferred ? "likely commit" : "commit", "good"), h("code", null, `${commit.slice(0, 8)} ${subject}`)),
  );
}
