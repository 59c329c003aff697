// Sharing a note or a lesson with a team. The file is shown first, and only that file is written.

import { call } from "./api.js";
import { h } from "./dom.js";
import { confirmed, field, opener, select, toast } from "./parts.js";

export const shareButton = (record, options) =>
  opener("Share…", () => share(record).catch((error) => toast(error.message, { failed: true })), options);

async function share({ id }) {
  const { project: own } = await call("get", { id }); // a lesson may have been said in several
  const shown = await (own ? preview(id) : chooseRepository(id));
  if (!shown) return;
  const { project, path, text, version, action } = shown;
  const file = [h("code", null, path), h("pre.block", { tabindex: 0 }, text)];
  if (action === "unchanged") return confirmed({ title: "It is shared already", body: file });
  const replaces = action === "updated" ? "It replaces the file that is there. " : "";
  const advice = `${replaces}Nobody else sees it until you commit and push it.`;
  const written = await confirmed({
    title: action === "updated" ? "Update the shared file?" : "Share this file with the team?",
    body: [file, h("p.muted", null, advice)],
    label: "Write the file",
    work: () => call("share", { id, project, if_version: version }),
  });
  const undo = () => call("share", { id, project, undo: true });
  if (written) toast("Written. Commit and push it to share it.", { undo });
}

const preview = async (id, project) => ({ project, ...(await call("share", { id, project, dry_run: true })) });

/** A global record can go into any repository. */
async function chooseRepository(id) {
  const { folders } = await call("projects");
  const choices = [...new Map(folders.map(({ key, name }) => [key, name]))];
  if (!choices.length) throw new Error("memd knows no repository yet. Start an agent in one, then share this.");
  const chosen = select(null, choices);
  return confirmed({
    title: "Share with which team?",
    body: field("Repository", chosen),
    label: "Show the file",
    work: () => preview(id, chosen.value),
  });
}
