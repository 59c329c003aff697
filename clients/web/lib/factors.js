// A hit's score, drawn as the sum that it is.

import { h } from "./dom.js";
import { percent } from "./format.js";
import { meter } from "./parts.js";

// The weights of memd/core/ranking/scoring.py.
const FACTORS = [
  ["relevance", 0.38, "The chance that it fits the query"],
  ["strength", 0.18, "Its strength, decayed to now"],
  ["recency", 0.08, "1 when just used, 0 after a year"],
  ["spreading", 0.14, "What arrives over links from other matches"],
  ["context", 0.14, "The same project, topics and kind of task"],
  ["salience", 0.08, "Its own importance, raised by each confirmation"],
];

export function factorLegend() {
  const row = ([name, weight, meaning]) => [
    h(`dt.factor-${name}`, null, h("span.swatch"), `${name} × ${weight}`),
    h("dd", null, meaning),
  ];
  return h(
    "details.factor-legend",
    null,
    h("summary", null, "How the score is made"),
    h(
      "div.panel",
      null,
      h(
        "p",
        null,
        "Each factor runs from 0 to 1. The score is their sum with these weights, and only orders the hits.",
      ),
      h(
        "dl",
        null,
        FACTORS.map(row),
        h("dt", null, "a weak match"),
        h("dd", null, "Where relevance is low, the other five count only in part"),
        h("dt", null, "standing"),
        h(
          "dd",
          null,
          "Multiplies the sum. It is 100% for your own current notes, and less for what an agent or a stranger wrote, for messages, and for what is outdated",
        ),
      ),
    ),
  );
}

export function factorChart({ factors, score }) {
  const share = (name, weight) => weight * factors[name] * factors.standing * (name === "relevance" ? 1 : factors.gate);
  const discounts = [
    factors.gate < 0.995 && `a weak match, so the other factors count ${percent(factors.gate)}`,
    factors.standing < 0.995 && `standing ${percent(factors.standing)}`,
  ].filter(Boolean);
  const segment = ([name, weight]) =>
    h(`span.factor-${name}`, {
      title: `${name} adds ${share(name, weight).toFixed(3)}`,
      style: { width: `${100 * share(name, weight)}%` },
    });
  const factor = ([name, , meaning]) =>
    h(`li.factor-${name}`, { title: meaning }, name, " ", h("b", null, factors[name].toFixed(2)), meter(factors[name]));
  return h(
    "div.factors",
    null,
    h(
      "div.score",
      null,
      h("span", null, "score ", h("b", null, score.toFixed(2))),
      h("span.sum", { "aria-hidden": "true" }, FACTORS.map(segment)),
    ),
    h("ul", null, FACTORS.map(factor)),
    discounts.length > 0 && h("small", null, `Discounted: ${discounts.join("; ")}.`),
  );
}
