import { fill, h } from "./dom.js";

const STORED = "memd-theme";
const THEMES = ["system", "light", "dark"];

export function setUpTheme(button) {
  const chosen = () => Math.max(0, THEMES.indexOf(localStorage.getItem(STORED)));
  function show() {
    document.documentElement.dataset.theme = THEMES[chosen()];
    fill(button, "Theme", h("span.wide", null, `: ${THEMES[chosen()]}`));
  }
  button.addEventListener("click", () => {
    localStorage.setItem(STORED, THEMES[(chosen() + 1) % THEMES.length]);
    show();
  });
  show();
}
