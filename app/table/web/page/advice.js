// What the agent says of a decision: a hint, or a review's lesson. The figures are in a dialog.

import { showSections } from "./help.js";
import { $, make, pressable, prose, reveal } from "./parts.js";
import { word } from "./words.js";

// The advised move comes first. `choose` is given the cards and the move that is pressed.
export function drawHint({ heading, moves, details }, choose) {
  const options = moves.map(({ move, label, cards, worth }) =>
    pressable(make("button.option", prose(label), make("b", worth)), `option ${move}`, () => choose(cards, move)),
  );
  options[0].classList.add("advised");
  reveal($("advice"), make("span", heading), options, detailsButton(details));
}

// On the table as it stood before the move, both moves are marked as their labels are.
export function drawLesson(lesson) {
  for (const each of document.querySelectorAll(":is(#felt, #hand) :is(.made, .advised)")) {
    each.classList.remove("made", "advised");
  }
  if (!lesson) return reveal($("advice"));
  const { seat, text, verdict, played, rival, details } = lesson;
  const options = Object.entries(verdict === "agreed" ? { made: played } : { made: played, advised: rival }).map(
    ([look, move]) => {
      mark(seat, move, look);
      return make(`span.option.${look}`, prose(move.label));
    },
  );
  reveal($("advice"), make(`p.lesson.${verdict}`, prose(text)), options, details && detailsButton(details));
}

function mark(seat, { cards, targets }, look) {
  const hand = document.querySelector(`#felt .seat:has([data-seat="${seat}"])`) ?? $("hand");
  for (const name of cards) {
    hand.querySelector(`.card[data-name="${CSS.escape(name)}"]:not(.${look})`)?.classList.add(look);
  }
  for (const key of targets) $("felt").querySelector(`[data-key="${CSS.escape(key)}"]`).classList.add(look);
}

function detailsButton(sections) {
  return pressable(make("button.details", word("details")), "details", () => showSections(sections));
}
