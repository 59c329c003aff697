// Erasing a record or a string for good. Each asks first, and then says where the text still is.

import { call } from "./api.js";
import { h } from "./dom.js";
import { capitalised, counted, number, shortened } from "./format.js";
import { confirmed, field, opener, toast } from "./parts.js";
import { current, go, href, refresh } from "./routes.js";

const FINAL = "This can't be undone. memd's backups and its log of prompts go too, since they may quote it.";
const GOES = new Map([
  ["turn", "The request, the replies and the actions are erased, with the facts and lessons taken from them."],
  ["message", "The message is erased, with the facts and lessons taken from it. The rest of its turn stays."],
  ["fact", "The whole message that states it is erased, with every fact and lesson taken from it."],
  ["document", "memd's copy of the section is erased and kept out. The file stays as it is."],
  ["team_note", "memd's copy is erased and kept out. The file stays in its repository."],
  ["resource", "memd's copy is erased."],
]);

export function eraseButton({ id, kind, text }, { tone = "danger", about } = {}) {
  async function erase() {
    const answer = await confirmed({
      title: `Erase this ${kind.replace("_", " ")} for good?`,
      body: [
        text && h("blockquote", null, shortened(text, 240)),
        h(
          "p",
          null,
          GOES.get(kind) ?? "Its file is erased, with its versions, its links and any summary made from it.",
        ),
        h("p.muted", null, FINAL),
      ],
      label: "Erase for good",
      tone: "destructive",
      work: () => call("forget", { id, purge: true, turn: kind === "turn" || undefined }),
    });
    if (!answer) return;
    await report(`Erased ${counted(answer.count, "record")}`, answer);
    if (current().page === "record") go(href("search"));
    else refresh();
  }
  return opener("Erase…", erase, { tone, about });
}

/** The string is in no address, and its field has no name, so the browser keeps it nowhere. */
export async function eraseString(suggested = "") {
  const input = h("input", { required: true, autocomplete: "off", spellcheck: "false", autocapitalize: "off" });
  input.value = suggested;
  const found = await confirmed({
    title: "Erase a string",
    body: [
      h(
        "p",
        null,
        "For a password, key or name that shouldn't have been kept. You see what holds it before anything changes.",
      ),
      field("String", input, "At least 6 characters, matched in any letter case."),
    ],
    label: "Find it",
    work: () => call("erase_text", { text: input.value, dry_run: true }),
  });
  const text = input.value;
  input.value = "";
  if (!found) return false;
  const places = [...Object.entries(found.rows ?? {}), ["files of notes and their indexes", found.files?.length]];
  const place = ([sort, count]) =>
    count > 0 && h("li", null, h("span", null, capitalised(sort)), h("b", null, number(count)));
  const answer = await confirmed({
    title: found.count ? `Erase it from ${counted(found.count, "place")}?` : "memd doesn't hold it. Keep it out?",
    body: [
      found.count > 0 && h("ul.counts", null, places.map(place)),
      h(
        "p",
        null,
        "It becomes ",
        h("code", null, "ERASED"),
        ", here and in what is recorded later. The rest of each record stays.",
      ),
      h("p.muted", null, FINAL),
    ],
    label: "Erase for good",
    tone: "destructive",
    work: () => call("erase_text", { text }),
  });
  if (!answer) return false;
  const advice = h("p.muted", null, "If it is a password or a key, change it as well.");
  await report(answer.count ? `Erased from ${counted(answer.count, "place")}` : "It will be kept out", answer, advice);
  refresh();
  return true;
}

function report(title, { left = [], untouched = [], copies_kept = [] }, advice) {
  toast(`${title}.`); // in place of any Undo, which may refer to what is gone
  const kept = [...left, ...copies_kept.map((path) => ({ path, cause: "an edited copy, with words of its own" }))];
  const place = ({ path, cause }) => h("li", null, h("code", null, path), h("small", null, capitalised(cause)));
  const list = (name, lead, places) =>
    places.length > 0 &&
    h(
      "section",
      { "aria-label": name },
      h("h3", null, name),
      h("p.muted", null, lead),
      h("ul.places", null, places.map(place)),
    );
  return confirmed({
    title,
    body: [
      !kept.length && h("p", null, "memd looked again, and nothing of it is left in its own files."),
      list("Left", "The same text is still here. Erase those records too, or erase the string.", kept),
      list("Untouched", "memd doesn't edit these. Edit or delete them yourself.", untouched),
      advice,
    ],
  });
}
