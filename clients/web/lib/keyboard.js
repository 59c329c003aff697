import { go, href } from "./routes.js";

function step(by) {
  const items = [...document.querySelectorAll("main [data-item]")];
  const side = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const onward = items.filter((item) => document.activeElement.compareDocumentPosition(item) & side);
  const next = onward.at(by > 0 ? 0 : -1);
  next?.focus({ preventScroll: true });
  (next?.closest("article") ?? next)?.scrollIntoView({ block: "nearest" });
}

function search() {
  const box = document.getElementById("query");
  if (!box) return go(href("search"));
  box.focus();
  box.select();
}

const KEYS = new Map([
  ["/", search],
  ["a", () => document.getElementById("add").click()],
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["u", () => document.querySelector("#toast button")?.click()],
  ...[...document.querySelectorAll(".side nav a")].map((link, index) => [String(index + 1), () => go(link.hash)]),
]);

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
    if (event.key !== "Escape") return;
    event.preventDefault(); // or a search box would be emptied
    document.querySelector("h1").focus({ preventScroll: true });
  } else if (KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
}
