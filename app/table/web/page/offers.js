// The buttons, and the places on a board, that make a move.

import { liftedCards } from "./hand.js";
import { $, card, make, paragraphs, patch, pressable, prose, reveal } from "./parts.js";
import { Refusal, complain } from "./requests.js";
import { word } from "./words.js";

const TYPED = "{typed}";

// During a draw, a button that is dark until there is a bid keeps their place.
export function drawOffers(offers, isDrawing, send) {
  function attempt(offer, target = "") {
    const cards = liftedCards().join(" ");
    if (offer.takes_cards && !cards) return complain(new Refusal(word("pickFirst")));
    const gaps = { "{cards}": cards, "{target}": target, [TYPED]: $("typed")?.value };
    send(offer.move.replace(/\{\w+\}/g, (gap) => gaps[gap] ?? gap));
  }

  const buttons = offers.filter((offer) => !offer.targets.length).flatMap((offer) => {
    const isMain = isDrawing || (offer.takes_cards && offer === offers[0]);
    const button = offer.card
      ? card(offer.card, "button")
      : make(isMain ? "button.main" : "button", prose(offer.label));
    button.dataset.move = offer.move;
    return [offer.move === TYPED && typingBox(), pressable(button, offer.move, () => attempt(offer))];
  });
  patch($("offers"), isDrawing && !buttons.length ? [darkBid()] : buttons);
  for (const offer of offers) {
    for (const target of offer.targets) aim(offer, target, () => attempt(offer, target.name));
  }
  const meanings = new Map(offers.map(({ meaning }) => [JSON.stringify(meaning), meaning]));
  reveal($("meanings"), paragraphs([...meanings.values()].filter(Boolean)));
}

function aim(offer, target, attempt) {
  const slot = $("felt").querySelector(`[data-key="${CSS.escape(target.key)}"]`);
  pressable(slot, `target ${target.key}`, attempt);
  slot.classList.add("target");
  slot.dataset.move = offer.move;
  slot.tabIndex = 0;
  slot.setAttribute("role", "button");
  slot.setAttribute("aria-label", target.label);
  slot.onkeydown = ({ key }) => void (["Enter", " "].includes(key) && attempt());
}

function darkBid() {
  return Object.assign(pressable(make("button", word("bid")), "bid", () => {}), { disabled: true });
}

function typingBox() {
  const box = Object.assign(make("input"), { id: "typed", maxLength: 200 });
  box.dataset.id = "typed";
  box.setAttribute("aria-labelledby", "prompt");
  return box;
}
