// A text with the words marked that another lacks. Long stretches that both have are left out.

import { h } from "./dom.js";

const [AROUND, LONGEST_RUN, MOST_CELLS] = [12, 60, 2_000_000];

// Each with the space after it. In scripts without spaces, each character.
const wordsOf = (text) =>
  text.match(/(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+)\s*/gu) ??
  [];

/** For each of `ours`, whether it lies outside the longest sequence that `theirs` has too. */
function lacking(ours, theirs) {
  let [start, end] = [0, 0];
  const shortest = Math.min(ours.length, theirs.length);
  while (start < shortest && ours[start] === theirs[start]) start++;
  while (end < shortest - start && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const [one, other] = [ours, theirs].map((words) => words.slice(start, words.length - end));
  const flags = ours.map((_, at) => at >= start && at < ours.length - end);
  if (one.length * other.length > MOST_CELLS) return { flags, start };
  const common = Array.from({ length: one.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let row = one.length - 1; row >= 0; row--) {
    for (let column = other.length - 1; column >= 0; column--) {
      common[row][column] =
        one[row] === other[column]
          ? common[row + 1][column + 1] + 1
          : Math.max(common[row + 1][column], common[row][column + 1]);
    }
  }
  for (let [row, column] = [0, 0]; row < one.length && column < other.length;) {
    if (one[row] === other[column]) [flags[start + row], row, column] = [false, row + 1, column + 1];
    else if (common[row + 1][column] >= common[row][column + 1]) row++;
    else column++;
  }
  return { flags, start };
}

export function difference(text, others) {
  const words = wordsOf(text);
  const bare = (all) => all.map((word) => word.trim());
  const compared = others.map((other) => lacking(bare(words), bare(wordsOf(other))));
  const differs = words.map((_, at) => compared.some(({ flags }) => flags[at]));
  // Where little is shared, marks would cover everything and say nothing.
  if (!others.length || differs.filter(Boolean).length > words.length / 2) return h("p.text.difference", null, text);
  const runs = [];
  words.forEach((word, at) => {
    const parts = compared.some(({ start }) => start === at); // another may have words here that this one lacks
    if (!at || parts || differs[at] !== differs[at - 1]) runs.push({ marked: differs[at], words: [] });
    runs.at(-1).words.push(word);
  });
  return h("p.text.difference", null, runs.map(drawn));
}

function drawn({ marked, words }) {
  const text = words.join("");
  if (marked) return [h("mark", null, text.trimEnd()), text.slice(text.trimEnd().length)];
  if (words.length <= LONGEST_RUN) return text;
  const skipped = h("span.skipped", null, `${words.length - 2 * AROUND} same words`);
  return [words.slice(0, AROUND).join(""), skipped, " ", words.slice(-AROUND).join("")];
}
