// Taking back a `remember`, which either made a note or strengthened one that said the same.

import { call } from "./api.js";

export async function undoRemember({ id, confirmed, newly_pinned, new_tags }) {
  if (!confirmed) return call("forget", { id });
  await call("observe_memory_usage", { memory_ids: [id], undo: true });
  if (!newly_pinned && !new_tags) return;
  const { tags = [], version } = await call("get", { id });
  const changes = { pinned: newly_pinned && false, tags: new_tags && tags.filter((tag) => !new_tags.includes(tag)) };
  await call("update", { id, if_version: version, ...changes });
}
