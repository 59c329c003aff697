// Signs in, and draws the page that the address names. A page is an async function from a route to its elements.

import { signIn } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { onKey } from "./lib/keyboard.js";
import { rendered } from "./lib/markdown.js";
import { empty, failure, heading, toast } from "./lib/parts.js";
import { current, refresh } from "./lib/routes.js";
import { setUpTheme } from "./lib/theme.js";
import { graph } from "./pages/graph.js";
import { health } from "./pages/health.js";
import { prompts } from "./pages/prompts.js";
import { record } from "./pages/record.js";
import { review } from "./pages/review.js";
import { search } from "./pages/search.js";
import { sessions } from "./pages/sessions.js";
import { settings } from "./pages/settings.js";
import { signInPage } from "./pages/sign-in.js";

const lazy = (name) => async (route) => (await import(`./pages/${name}.js`))[name](route);
const [add, lessons] = ["add", "lessons"].map(lazy);
const PAGES = new Map(Object.entries({ home: sessions, add, lessons, search, record, sessions, graph, prompts, review, health, settings }));
const main = document.querySelector("main");
const controls = () => [...main.querySelectorAll("a[href], button, input, select, textarea, summary")];
let drawings = 0;

async function contentOf(route) {
  if (!PAGES.has(route.page)) return [heading("No such page"), empty("Nothing is here", "Press / to search.")];
  try {
    return await PAGES.get(route.page)(route);
  } catch (error) {
    if (error.code === "unauthorized") return signInPage();
    if (!error.code) console.error(error);
    return [
      heading(error.code === "not_found" ? "Not found" : "That didn't work"),
      failure(error),
      h("button", { type: "button", onclick: refresh }, "Try again"),
    ];
  }
}

async function useLink() {
  const given = location.hash.match(/^#token=(.*)/);
  if (!given) return;
  history.replaceState(null, "", "#/search");
  await signIn(given[1]).catch(() => toast("That link was used already, or is from an earlier run.", { failed: true }));
}

async function draw({ inPlace }) {
  const drawing = ++drawings;
  main.setAttribute("aria-busy", "true");
  await useLink();
  const route = current();
  const content = await contentOf(route);
  await rendered();
  if (drawing !== drawings) return; // the reader has moved on
  const [focused, scrolled] = [controls().indexOf(document.activeElement), scrollY];
  fill(main, content).removeAttribute("aria-busy");
  const title = main.querySelector("h1");
  document.title = `${route.page === "record" ? "Record" : route.id ? route.page : title.textContent} · memd`;
  for (const link of document.querySelectorAll(".side nav a")) {
    link.ariaCurrent = link.hash === `#/${route.page}` ? "page" : null;
  }
  const start = main.querySelector("[data-start]");
  if (inPlace) {
    (controls()[focused] ?? title).focus({ preventScroll: true });
    scrollTo(0, scrolled);
  } else {
    (start ?? title).focus({ preventScroll: true });
    if (start?.matches("input")) start.select();
    scrollTo(0, 0);
    if (start?.matches("article")) start.scrollIntoView({ block: "center" });
  }
  for (const wide of main.querySelectorAll(".canvas")) wide.scrollLeft = (wide.scrollWidth - wide.clientWidth) / 2;
}

setUpTheme(document.getElementById("theme"));
document.getElementById("skip").addEventListener("click", () => main.querySelector("h1")?.focus());
addEventListener("keydown", onKey);
addEventListener("hashchange", () => draw({ inPlace: false }));
addEventListener("refresh", () => draw({ inPlace: true }));
draw({ inPlace: false });
