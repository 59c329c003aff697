// What every page says of the daemon: that it is paused, stopped or out of reach. And the button that pauses it.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { moment } from "./format.js";
import { action, confirmed, field, opener, select, toast } from "./parts.js";
import { refresh } from "./routes.js";

const LENGTHS = [
  ["", "Until I resume"],
  ["15m", "15 minutes"],
  ["1h", "1 hour"],
  ["8h", "8 hours"],
];
const [banner, pauseButton] = ["banner", "pause"].map((id) => document.getElementById(id));
let shown;

pauseButton.addEventListener("click", async () => {
  const length = select({}, LENGTHS);
  const paused = await confirmed({
    title: "Pause memd",
    body: [
      h("p", null, "No session is recorded, and no agent is given anything. What is said meanwhile is never recorded."),
      field("For how long", length),
    ],
    label: "Pause",
    work: () => call("pause", { duration: length.value || undefined }),
  });
  if (paused) dispatchEvent(new Event("daemon-changed"));
});

async function resume() {
  await call("resume").then(
    () => toast("Resumed."),
    (error) => toast(error.message, { failed: true }),
  );
  dispatchEvent(new Event("daemon-changed"));
}

function message({ paused, paused_until, stopped, signedOut, unreachable }) {
  const line = (title, text, button) => h("div.notice", null, h("p", null, h("b", null, title), " ", text), button);
  if (unreachable) return line("memd ui doesn't answer.", "This page catches up when it is back.");
  if (signedOut) {
    const signIn = () => call("projects").then(() => dispatchEvent(new Event("daemon-changed")), refresh);
    return line("memd ui was restarted.", "Sign in to go on.", opener("Sign in", signIn));
  }
  if (stopped) {
    const start = action("Start it", () => call("status"), "The daemon is running.");
    return line("The daemon is stopped.", "This page catches up when it is back.", start);
  }
  const title = paused_until ? `Paused until ${moment(paused_until)}.` : "Paused.";
  return paused && line(title, "Nothing is recorded, and no agent is given anything.", opener("Resume", resume));
}

export function showState({ revision, ...state }) {
  if (shown === (shown = JSON.stringify(state))) return;
  const [pausing, resuming] = [pauseButton, banner].map((part) => part.contains(document.activeElement));
  fill(banner, message(state));
  pauseButton.hidden = !revision || state.paused;
  if (pausing && pauseButton.hidden) banner.querySelector("button")?.focus();
  if (resuming) pauseButton.focus();
}
