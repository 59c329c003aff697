import { signIn, storedToken } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { confirmed, field, heading } from "../lib/parts.js";
import { refresh } from "../lib/routes.js";

const ADVICE = "Each run of memd ui has a new token. Open the link that it printed, or paste the token here.";
const tokenInput = () => h("input", { type: "password", autocomplete: "off", required: true, "data-start": true });
const signInWith = (input) => signIn(input.value.trim().split("#token=").at(-1));

export function signInPage() {
  const [input, problem] = [tokenInput(), h("div", { role: "alert" })];
  function onsubmit(event) {
    event.preventDefault();
    signInWith(input).then(refresh, (error) => fill(problem, h("p.notice.bad", null, error.message)));
  }
  return [
    heading("Sign in", ADVICE),
    h("form.panel.form.narrow", { onsubmit }, field("Token", input), problem, h("button.primary", null, "Sign in")),
  ];
}

let asking;

/** Over the page, which stays as it is. Signing in from another tab answers it too. */
export const signInDialog = () => (asking ??= ask().finally(() => (asking = null)));

async function ask() {
  const [input, before] = [tokenInput(), storedToken()];
  function onStorage() {
    if (storedToken() === before) return;
    input.value = storedToken();
    input.form.requestSubmit();
  }
  addEventListener("storage", onStorage);
  const signedIn = await confirmed({
    title: "Sign in again",
    body: [h("p.muted", null, ADVICE), field("Token", input)],
    label: "Sign in",
    work: () => signInWith(input).then(() => true),
  });
  removeEventListener("storage", onStorage);
  return Boolean(signedIn);
}
