// Signs in, and draws the page that the address names. A page is an async function from a route to its elements.

import { onSignedOut, signIn } from "./lib/api.js";
import { showState } from "./lib/banner.js";
import { fill, h } from "./lib/dom.js";
import { onKey } from "./lib/keyboard.js";
import { daemonState, follow, readerIsBusy } from "./lib/live.js";
import { rendered } from "./lib/markdown.js";
import { empty, failure, heading, toast } from "./lib/parts.js";
import { placeNow, returnTo } from "./lib/place.js";
import { current, refresh } from "./lib/routes.js";
import { setUpTheme } from "./lib/theme.js";
import { add } from "./pages/add.js";
import { file } from "./pages/file.js";
import { graph } from "./pages/graph.js";
import { health } from "./pages/health.js";
import { home } from "./pages/home.js";
import { lessons } from "./pages/lessons.js";
import { prompts } from "./pages/prompts.js";
import { record } from "./pages/record.js";
import { review } from "./pages/review.js";
import { search } from "./pages/search.js";
import { sessions } from "./pages/sessions.js";
import { settings } from "./pages/settings.js";
import { signInDialog, signInPage } from "./pages/sign-in.js";

const PAGES = new Map(
  Object.entries({ home, add, search, record, sessions, file, lessons, graph, prompts, review, health, settings }),
);
// Stored text stays out of the title, which the browser's history keeps.
const TITLES = { home: "Home", record: "Record", sessions: "Sessions", file: "A file's history", graph: "Graph" };
const [main, newer] = [document.querySelector("main"), document.getElementById("newer")];
const places = new Map(); // by address
let drawings = 0;
let drawn = {}; // the daemon's state as the page was drawn

async function contentOf(route) {
  if (!PAGES.has(route.page)) return [heading("No such page"), empty("Nothing is here", "Press / to search.")];
  const content = await PAGES.get(route.page)(route);
  await rendered();
  return content;
}

function errorPage(error) {
  if (error.code === "unauthorized") return signInPage();
  if (!error.code) console.error(error);
  return [
    heading(error.code === "not_found" ? "Not found" : "That didn't work"),
    failure(error),
    h("button", { type: "button", onclick: refresh }, "Try again"),
  ];
}

async function useLink() {
  const given = location.hash.match(/^#token=(.*)/);
  if (!given) return;
  history.replaceState(null, "", "#/home");
  await signIn(given[1]).catch(() => toast("That link was used already, or is from an earlier run.", { failed: true }));
}

function show(route, content, state) {
  fill(main, content).removeAttribute("aria-busy");
  [drawn, newer.hidden] = [state, true];
  document.title = `${TITLES[route.page] ?? main.querySelector("h1").textContent} · memd`;
  for (const link of document.querySelectorAll(".side nav a")) {
    link.ariaCurrent = link.hash === `#/${route.page}` ? "page" : null;
  }
  for (const wide of main.querySelectorAll(".canvas")) wide.scrollLeft = (wide.scrollWidth - wide.clientWidth) / 2;
}

function begin() {
  const start = main.querySelector("[data-start]");
  (start ?? main.querySelector("h1")).focus({ preventScroll: true });
  if (start?.matches("input")) start.select();
  scrollTo(0, 0);
  if (start?.matches("article")) start.scrollIntoView();
}

async function draw({ inPlace = false, place } = {}) {
  const drawing = ++drawings;
  main.setAttribute("aria-busy", "true");
  await useLink();
  const route = current();
  let state = await daemonState(); // first, so that no change is missed
  const content = await contentOf(route).catch(errorPage);
  if (!state.revision) state = await daemonState(); // drawing starts the daemon, or asks for the token
  if (drawing !== drawings) return; // the reader has moved on
  if (inPlace) place = placeNow();
  showState(state.signedOut ? {} : state);
  show(route, content, state);
  if (place) returnTo(place, { afterAction: inPlace });
  else begin();
}

async function catchUp(state) {
  if (main.ariaBusy) return;
  showState(state.signedOut && drawn.signedOut ? {} : state);
  if (!state.revision || state.revision === drawn.revision) return;
  const [drawing, address, route] = [drawings, location.hash, current()];
  const mayDraw = () => drawing === drawings && address === location.hash && !readerIsBusy();
  const content =
    mayDraw() && (await contentOf(route).catch((error) => error.code === "not_found" && errorPage(error)));
  if (content && mayDraw()) {
    const place = placeNow();
    show(route, content, state);
    returnTo(place);
  } else if (drawing === drawings) {
    newer.hidden = Boolean(main.querySelector("textarea")); // it would be a way to lose the text
  }
}

/** An entry of the history that has been left is marked, so coming back to it can be told from a new visit. */
const markEntry = () => history.state ?? history.replaceState({ visited: true }, "");

function onNavigation({ oldURL }) {
  if (!main.ariaBusy) places.set(oldURL, { ...placeNow(), outside: false });
  const place = history.state && places.get(location.href);
  markEntry();
  draw({ place });
}

history.scrollRestoration = "manual";
onSignedOut(signInDialog);
setUpTheme(document.getElementById("theme"));
document.getElementById("skip").addEventListener("click", () => main.querySelector("h1")?.focus());
newer.addEventListener("click", refresh);
for (const link of document.querySelectorAll(".side a")) {
  link.addEventListener("click", () => link.hash === location.hash && refresh());
}
for (const type of ["click", "keydown"]) addEventListener(type, markEntry, { capture: true });
addEventListener("keydown", onKey);
addEventListener("hashchange", onNavigation);
addEventListener("refresh", () => draw({ inPlace: true }));
addEventListener("daemon-changed", () => daemonState().then(catchUp));
draw().then(() => setTimeout(follow, 1000, catchUp));
