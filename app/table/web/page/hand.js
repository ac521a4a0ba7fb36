// The player's own cards. Those that are lifted stay so until the player moves.

import { $, card, fill, patch } from "./parts.js";
import { word } from "./words.js";

const ARROWS = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" };
const isLifted = (element) => element.getAttribute("aria-pressed") === "true";
const lift = (element, lifted) => element.setAttribute("aria-pressed", lifted);
let needed = 0; // how many cards the move takes; 0 for any number

export const liftedCards = () => [...$("hand").children].filter(isLifted).map((each) => each.dataset.name);

export function drawHand(faces, offers) {
  const takers = offers.filter((offer) => offer.takes_cards);
  needed = takers[0]?.count ?? 0;
  const buttons = faces.map((face, place) => {
    const button = card(face, "button");
    const copy = faces.slice(0, place).filter((each) => each.name === face.name).length;
    button.dataset.id = `card ${face.name} ${copy}`;
    button.classList.toggle("idle", takers.length > 0 && !face.playable);
    button.onclick = (event) => toggle(event.currentTarget);
    lift(button, false);
    return button;
  });
  patch($("hand"), buttons);
  $("hand").onkeydown = ({ key, target }) => target[ARROWS[key]]?.focus();
  showCount();
}

function toggle(button) {
  const wasLifted = isLifted(button);
  if (needed === 1) liftOnly([]);
  lift(button, !wasLifted);
  showCount();
}

export function liftOnly(names) {
  const wanted = [...names];
  for (const element of $("hand").children) {
    const place = wanted.indexOf(element.dataset.name);
    lift(element, place >= 0);
    if (place >= 0) wanted.splice(place, 1);
  }
  showCount();
}

function showCount() {
  const count = liftedCards().length;
  const isWorthSaying = needed > 1 || count > 1;
  fill($("lifted"), isWorthSaying && word("lifted", needed ? `${count} / ${needed}` : count));
}
