// The reader's place on a page: how far it is scrolled, what has the focus, and what is unfolded.

const main = document.querySelector("main");
const all = (selector) => [...main.querySelectorAll(selector)];
const controls = () => all("a[href], button, input, select, textarea, summary");
const landmarks = () => all("[data-item]");

/** What an element says, and which card it is on. */
function identity(element) {
  const link = element.closest("article")?.querySelector("[data-item]");
  const name = element.ariaLabel ?? element.name ?? "";
  return [element.tagName, element.getAttribute("href"), name, element.textContent, link?.getAttribute("href")].join();
}

const foldName = (fold) => fold.dataset.fold ?? identity(fold.firstElementChild);

export function placeNow() {
  const [focused, index] = [document.activeElement, controls().indexOf(document.activeElement)];
  const anchor = scrollY > 0 && landmarks().find((item) => item.getBoundingClientRect().top >= 0);
  return {
    scrolled: scrollY,
    anchor: anchor && [identity(anchor), anchor.getBoundingClientRect().top],
    focus: index >= 0 && { index, name: identity(focused), caret: [focused.selectionStart, focused.selectionEnd] },
    outside: !main.contains(focused),
    unfolded: new Set(all("details[open]").map(foldName)),
  };
}

/** `afterAction`: the pressed button has changed, so the focus goes to whatever took its place. */
export function returnTo({ scrolled, anchor, focus, outside, unfolded }, { afterAction = false } = {}) {
  for (const fold of all("details:not([open])").filter((one) => unfolded.has(foldName(one)))) {
    fold.open = true;
    fold.dispatchEvent(new Event("toggle")); // now, since its height decides the place
  }
  const now = controls();
  const same = focus && [now[focus.index], ...now].find((one) => one && identity(one) === focus.name);
  const target = same || (focus && afterAction && now[focus.index]) || main.querySelector("h1");
  if (!outside || (afterAction && document.activeElement === document.body)) target.focus({ preventScroll: true });
  if (same && Number.isInteger(focus.caret[0])) same.setSelectionRange(...focus.caret);
  scrollTo(0, scrolled);
  const moved = anchor && !afterAction && landmarks().find((item) => identity(item) === anchor[0]);
  if (moved) scrollBy(0, moved.getBoundingClientRect().top - anchor[1]);
}
