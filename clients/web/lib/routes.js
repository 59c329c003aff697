// Where the reader is: `#/page/id?options`. All of a page's state is there, so Back and bookmarks work.

export function href(page, id, options = {}) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
  return `#/${page}${id ? `/${encodeURIComponent(id)}` : ""}${query ? `?${query}` : ""}`;
}

export function current() {
  const [, page, id, query] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)\??(.*)$/) ?? [];
  return { page: page || "home", id: decoded(id ?? ""), options: Object.fromEntries(new URLSearchParams(query)) };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function go(target) {
  if (location.hash === target) refresh();
  else location.hash = target;
}

/** Draw the same page again from fresh data, keeping the reader's place. */
export const refresh = () => dispatchEvent(new Event("refresh"));

export const pageNumber = ({ options }) => Math.min(100_000, Math.max(1, parseInt(options.page, 10) || 1));
