// The plugin for OpenCode.
import { randomBytes } from "node:crypto";

export const Memd = async ({ directory, client }) => {
  const briefings = new Map(); // by session, a promise of its text; null for a subagent
  const replies = new Map();
  const send = (event, id, fields) => runHook(event, { session_id: id, cwd: directory, ...fields });

  async function brief(id) {
    const { data } = await client.session.get({ path: { id } });
    return data?.parentID ? null : send("SessionStart", id);
  }

  function briefing(id) {
    if (!briefings.has(id)) briefings.set(id, safely(brief)(id));
    return briefings.get(id);
  }

  return {
    // It runs for every request, and what it adds is not saved.
    "experimental.chat.system.transform": safely(async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(sessionID));
      if (text) system.push(text);
    }),

    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      if ((await briefing(sessionID)) === null) return;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = await send("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      if (!text) return;
      // Parts are ordered by their ids, so this one starts as the last does.
      const id = `${parts.at(-1).id.slice(0, 16)}z${randomBytes(7).toString("hex").slice(1)}`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),

    "tool.execute.after": safely(async ({ tool, sessionID, args }, result) => {
      if (tool !== "bash" || !result.metadata?.exit) return;
      const text = await send("PostToolUseFailure", sessionID, { tool_input: args, error: result.output });
      if (text) result.output += `\n${text}`;
    }),

    "experimental.text.complete": safely(({ sessionID }, { text }) => void replies.set(sessionID, text)),

    event: safely(async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (!["session.idle", "session.compacted"].includes(type) || !briefings.has(id)) return;
      const reply = replies.get(id);
      replies.delete(id);
      if ((await briefings.get(id)) === null) return;
      await send(type === "session.idle" ? "Stop" : "PostCompact", id, { last_assistant_message: reply });
    }),
  };
};
