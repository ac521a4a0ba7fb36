// The player's turn: choosing cards, and the buttons and lines that make a move of them.

import { $, Refusal, card, complain, fill, make, prose } from "./parts.js";
import { word } from "./words.js";

const handCards = () => [...$("own").querySelectorAll(".card")];
const isChosen = (element) => element.ariaPressed === "true";
const lift = (element, chosen) => (element.ariaPressed = String(chosen));

export function offerMoves(frame, send) {
  const takesCards = frame.offers.some((offer) => offer.takes_cards);
  const takesOne = frame.offers.some((offer) => offer.one_card);
  const buttons = frame.places[frame.near].hand.map((face) => {
    const button = card(face, "button");
    button.classList.toggle("idle", takesCards && !face.playable);
    lift(button, false);
    button.onclick = () => (takesOne ? choose([face.name]) : lift(button, !isChosen(button)));
    return button;
  });
  fill($("own").querySelector(".row"), buttons);

  function attempt(offer, line = "") {
    const cards = handCards().filter(isChosen).map((each) => each.dataset.name).join(" ");
    if (offer.takes_cards && !cards) return complain(new Refusal(word("pickFirst")));
    send(offer.move.replace("{cards}", cards).replace("{target}", line));
  }

  for (const offer of frame.offers) {
    for (const side of offer.sides) {
      const slot = $("felt").querySelector(`[data-key="${side.key}"]`);
      slot.classList.add("target");
      slot.dataset.move = offer.move;
      slot.tabIndex = 0;
      slot.ariaLabel = side.label;
      slot.onclick = (event) => event.detail < 2 && attempt(offer, side.line);
      slot.onkeydown = (event) => event.key === "Enter" && slot.onclick(event);
    }
  }
  return frame.offers.filter((offer) => !offer.sides.length).map((offer) => {
    const kind = takesCards && offer === frame.offers[0] ? "button.main" : "button";
    const button = offer.card ? card(offer.card, "button") : make(kind, prose(offer.label));
    button.dataset.move = offer.move;
    // A double click's second half must not fall on the next turn's button.
    button.onclick = (event) => event.detail < 2 && attempt(offer);
    return button;
  });
}

// Lifts the cards of these names, and lowers the rest.
export function choose(names) {
  const wanted = [...names];
  for (const element of handCards()) {
    const place = wanted.indexOf(element.dataset.name);
    lift(element, place >= 0);
    if (place >= 0) wanted.splice(place, 1);
  }
}
