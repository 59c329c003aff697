// The start of each extension. `memd setup` defines HOOK above it, and puts the agent's own part below.
import { execFile } from "node:child_process";

// Runs memd-hook on an event, and gives the text for the model. It never fails: any fault gives "".
function runHook(event, payload) {
  return new Promise((resolve) => {
    const child = execFile(HOOK[0], HOOK.slice(1), { timeout: 5000, killSignal: "SIGKILL" }, (_, output) => {
      try {
        resolve(JSON.parse(output).hookSpecificOutput.additionalContext);
      } catch {
        resolve("");
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: event, ...payload }));
  }).catch(() => "");
}

// A handler that can't fail the agent's prompt, whatever a later version of the agent gives it.
function safely(handler) {
  return async (...given) => {
    try {
      return await handler(...given);
    } catch {
      return undefined;
    }
  };
}
