// The server's private routes. The token is kept by origin, so other tabs share it and other ports don't.

const STORED = "memd-token";
let wasAccepted = false;
let signInAgain = async () => false;

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const storedToken = () => localStorage.getItem(STORED);

/** `ask` resolves to whether the person has signed in. */
export const onSignedOut = (ask) => (signInAgain = ask);

async function send(path, { body, token = storedToken() } = {}) {
  if (!/^\w+$/.test(token ?? "")) throw new Refusal("unauthorized", "that is not a token");
  const options = { method: body ? "POST" : "GET", headers: { Authorization: `Bearer ${token}` } };
  let response, answer;
  try {
    response = await fetch(path, { ...options, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw new Refusal("unavailable", "memd ui doesn't answer. Is it still running?");
  }
  if (!response.ok) throw new Refusal(answer.code, answer.error);
  wasAccepted = true;
  return answer;
}

/** After a restart of `memd ui` it waits for the new token, so that nothing has to be typed or pressed again. */
async function request(path, options) {
  try {
    return await send(path, options);
  } catch (error) {
    if (error.code !== "unauthorized" || !wasAccepted || !(await signInAgain())) throw error;
    return send(path, options);
  }
}

export const call = (method, params = {}) => request(`/dashboard/call/${method}`, { body: params });

export const settings = () => request("/dashboard/settings");

export const revision = () => send("/dashboard/revision");

export const markdownTrees = (texts) => send("/dashboard/markdown", { body: { texts } });

/** With the token, or with a link's ticket. */
export async function signIn(given) {
  const { token } = await send("/dashboard/token", { body: {}, token: given });
  localStorage.setItem(STORED, token);
}
