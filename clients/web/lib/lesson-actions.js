// What can be done with a lesson. Its words are its message's, so correcting or pinning one puts a note in its place.

import { call } from "./api.js";
import { h } from "./dom.js";
import { shortened } from "./format.js";
import { action, confirmed, field, opener, toast } from "./parts.js";
import { undoRemember } from "./remembering.js";
import { refresh } from "./routes.js";
import { shareButton } from "./sharing.js";

export const LESSON_TAG = "lesson";

/** The parameters of `remember` for a lesson that a person writes. */
export const AS_LESSON = { tags: [LESSON_TAG], type: "preference", pinned: true };

export function lessonActions({ id, text, projects, everywhere }, tone) {
  const [project, about] = [everywhere ? undefined : projects[0], shortened(text, 60)];
  const drop = (undo) => call("drop_lesson", { id, undo });

  async function replaceWith(wording) {
    await drop(false); // first, since it is refused if that was done meanwhile
    try {
      return await call("remember", { text: wording, project, ...AS_LESSON });
    } catch (error) {
      await drop(true);
      throw error;
    }
  }

  async function putBack(note) {
    await undoRemember(note);
    await drop(true);
  }

  async function correct() {
    const wording = h("textarea", { rows: 4, required: true }, text);
    const note = await confirmed({
      title: "Correct this lesson",
      body: field("Lesson", wording, "Your wording takes its place as a pinned note, and each session starts with it."),
      label: "Save",
      work: () => replaceWith(wording.value),
    });
    if (!note) return;
    toast("Corrected.", { undo: () => putBack(note) });
    refresh();
  }

  return [
    opener("Correct…", correct, { tone, about }),
    action("Pin", () => replaceWith(text), "Pinned, as a note: each session starts with it.", {
      undo: putBack,
      hint: "Start each session with it",
      tone,
      about,
    }),
    shareButton({ id }, { tone, about }),
    action("Drop", () => drop(false), "Dropped: no agent is told it. The messages that said it stay.", {
      undo: () => drop(true),
      hint: "Stop telling agents this",
      tone,
      about,
    }),
  ];
}
