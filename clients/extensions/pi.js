// The extension for pi and Oh-My-Pi.
import { existsSync } from "node:fs";
import { dirname } from "node:path";

export default function (pi) {
  const nextBriefing = new Map(); // by session: its source, or null once it has been asked for
  const caller = "arktype" in pi || "zod" in pi ? { oh_my_pi: true } : {}; // both may load the same file

  const textOf = (content) =>
    typeof content === "string" ? content : content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");

  // A subagent's file lies in a folder that is named after its parent's file.
  const isSubagent = (sessions) => existsSync(`${dirname(sessions.getSessionFile() ?? "/")}.jsonl`);

  const on = (event, handler) =>
    pi.on(
      event,
      safely((given, { cwd, sessionManager }) => {
        if (isSubagent(sessionManager) && event !== "tool_result") return undefined;
        return handler(given, { session_id: sessionManager.getSessionId(), cwd, ...caller });
      }),
    );

  // The briefing goes with the first prompt, which also covers switching sessions.
  on("before_agent_start", async ({ prompt }, session) => {
    const source = nextBriefing.has(session.session_id) ? nextBriefing.get(session.session_id) : "resume";
    nextBriefing.set(session.session_id, null);
    const briefing = source ? await runHook("SessionStart", { ...session, source }) : "";
    const content = [briefing, await runHook("UserPromptSubmit", { ...session, prompt })].filter(Boolean).join("\n");
    return content ? { message: { customType: "memd", content, display: false } } : undefined;
  });

  on("tool_result", async ({ toolName, input, content, isError }, session) => {
    if (toolName !== "bash" || !isError) return undefined;
    const text = await runHook("PostToolUseFailure", { ...session, tool_input: input, error: textOf(content) });
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });

  on("agent_end", async ({ messages }, session) => {
    const reply = messages.findLast((message) => message.role === "assistant");
    await runHook("Stop", { ...session, last_assistant_message: textOf(reply?.content ?? "") });
  });

  on("session_compact", async (_, session) => {
    nextBriefing.set(session.session_id, "compact");
    await runHook("PostCompact", session);
  });

  on("session_shutdown", async (_, session) => {
    await runHook("SessionEnd", session);
  });
}
