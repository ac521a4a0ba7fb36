// The rules, the presets, the opponents and the legend.

import { $, fill, make, paragraphs } from "./parts.js";
import { ask, complain } from "./requests.js";

let shown; // the game, rules and match of what is on the table

export function prepareHelp() {
  $("show-help").onclick = () => openHelp(shown);
}

export function helpWith(about) {
  shown = about;
  $("show-help").disabled = false;
}

export function openHelp(about) {
  ask("help", about).then(({ sections }) => showSections(sections), complain);
}

export function showSections(sections) {
  const parts = sections.map(({ heading, lines }) => [make("h2", heading), make("ul", paragraphs(lines, "li"))]);
  fill($("help-text"), parts);
  $("help").showModal();
}
