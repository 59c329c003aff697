// Stored text as Markdown. The server parses it into a tree of allowed elements, for many texts in one request.

import { markdownTrees } from "./api.js";
import { fill, h } from "./dom.js";

const [BATCH, BATCH_CHARACTERS, LONGEST, KEPT] = [200, 150_000, 50_000, 2000];
const trees = new Map();
let waiting = [];
let pending = Promise.resolve();

const built = (node) => (typeof node === "string" ? node : h(node[0], node[1], node[2].map(built)));

/** An element that holds the plain text until its tree has come. */
export function markdown(text) {
  if (trees.has(text)) return h("div.markdown", null, trees.get(text).map(built));
  const element = h("div.markdown", null, h("p.text", null, text));
  if (text.length <= LONGEST && waiting.push([text, element]) === 1) pending = pending.then(renderWaiting);
  return element;
}

/** Resolves once every element that was asked for is rendered. */
export const rendered = () => pending;

async function renderWaiting() {
  const queue = waiting;
  waiting = [];
  if (trees.size > KEPT) trees.clear();
  while (queue.length) {
    let size = 0;
    const over = queue.findIndex(([text], index) => index === BATCH || (size += text.length) > BATCH_CHARACTERS);
    const batch = queue.splice(0, over < 0 ? queue.length : over);
    const answers = await markdownTrees(batch.map(([text]) => text)).catch(() => []); // plain text can still be read
    answers.forEach((tree, index) => {
      const [text, element] = batch[index];
      trees.set(text, tree);
      fill(element, tree.map(built));
    });
  }
}
