export const DAY = 86_400;

const formatter = (options) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(time * 1000);
};

export const day = formatter({ dateStyle: "medium" });
export const longDay = formatter({ dateStyle: "full" });
export const clock = formatter({ timeStyle: "short" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });
/** Of a date that is given as YYYY-MM-DD. */
export const dayAndMonth = (date) => calendar.format(new Date(date));
export const now = () => Date.now() / 1000;
export const number = (value) => value.toLocaleString();
export const percent = (share) => `${Math.round(share * 100)}%`;
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function span(seconds) {
  if (seconds < 60) return "under a minute";
  if (seconds < 5400) return counted(Math.round(seconds / 60), "minute");
  if (seconds < 1.5 * DAY) return counted(Math.round(seconds / 3600), "hour");
  if (seconds < 730 * DAY) return counted(Math.round(seconds / DAY), "day");
  return counted(Math.round(seconds / (365 * DAY)), "year");
}

/** From shortly before the query's longest word that is there, if the opening wouldn't show it. */
export function nearQuery(text, query) {
  const words = query.toLowerCase().match(/[\p{L}\p{N}_]{3,}/gu) ?? [];
  const places = words.sort((one, other) => other.length - one.length).map((word) => text.toLowerCase().indexOf(word));
  const at = places.find((place) => place >= 0);
  return at > 300 ? `…${text.slice(at - 100).replace(/^\S{0,30}\s+/, "")}` : text;
}

export function shortened(text, most) {
  const characters = [
    ...text
      .slice(0, 8 * most)
      .trim()
      .replace(/\s+/g, " "),
  ];
  return characters.length > most
    ? `${characters
        .slice(0, most - 1)
        .join("")
        .trimEnd()}…`
    : characters.join("");
}
