// The server's private routes. The token is kept by origin, so other tabs share it and other ports don't.

const STORED = "memd-token";

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

async function request(path, { body, token = localStorage.getItem(STORED) } = {}) {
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
  return answer;
}

export const call = (method, params = {}) => request(`/dashboard/call/${method}`, { body: params });

export const settings = () => request("/dashboard/settings");

export const markdownTrees = (texts) => request("/dashboard/markdown", { body: { texts } });

/** With the token, or with a link's ticket. */
export async function signIn(given) {
  const { token } = await request("/dashboard/token", { body: {}, token: given });
  localStorage.setItem(STORED, token);
}
