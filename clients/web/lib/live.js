// Follows the daemon: asks whether anything has changed, and says when a redraw would get in the reader's way.

import { revision, storedToken } from "./api.js";
import { current } from "./routes.js";

const [EVERY, POINTER_RESTS] = [2000, 700]; // milliseconds
let pointed = -Infinity;
let refused;

for (const type of ["pointermove", "pointerdown", "wheel", "touchmove"]) {
  addEventListener(type, () => (pointed = performance.now()), { passive: true });
}

/** The daemon's revision and pause, or one of `stopped`, `signedOut` and `unreachable`. */
export async function daemonState() {
  const token = storedToken();
  if (token === refused) return { signedOut: true };
  try {
    return await revision();
  } catch (error) {
    if (error.code !== "unauthorized") return { unreachable: true };
    refused = token;
    return { signedOut: true };
  }
}

/** A hidden tab asks nothing. A page that is slow to draw is drawn less often. */
export async function follow(onState) {
  const began = performance.now();
  try {
    if (!document.hidden) await onState(await daemonState());
  } finally {
    setTimeout(follow, Math.min(10 * EVERY, Math.max(EVERY, 5 * (performance.now() - began))), onState);
  }
}

function isUnsaved(field) {
  if (field.matches("[type=checkbox], [type=radio]") && field.checked === field.defaultChecked) return false;
  const options = [...(field.options ?? [])];
  const drawn = field.options ? (options.find((one) => one.defaultSelected) ?? options[0])?.value : field.defaultValue;
  if (!field.matches("[type=checkbox], [type=radio]") && field.value === drawn) return false;
  return current().options[field.name] !== field.value; // what is in the address is drawn again
}

export function readerIsBusy() {
  const main = document.querySelector("main");
  const pointing = matchMedia("(hover: hover)").matches && main.querySelector(":is(button, .button, summary):hover");
  return Boolean(
    pointing ||
      performance.now() - pointed < POINTER_RESTS ||
      document.querySelector("dialog[open], .acting, main [aria-busy], main select:focus") ||
      getSelection().type === "Range" ||
      [...main.querySelectorAll("textarea")].some((editor) => editor.checkVisibility()) ||
      [...main.querySelectorAll("input, select")].some(isUnsaved),
  );
}
