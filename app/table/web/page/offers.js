// The buttons, and the places on a board, that make a move.

import { liftedCards } from "./hand.js";
import { $, card, make, paragraphs, patch, pressable, prose, reveal, row } from "./parts.js";
import { Refusal, complain } from "./requests.js";
import { word } from "./words.js";

const TYPED = "{typed}";

export function drawOffers(offers, bids, send) {
  function attempt(offer, target = "") {
    const cards = liftedCards().join(" ");
    if (offer.takes_cards && !cards) return complain(new Refusal(word("pickFirst")));
    const gaps = { "{cards}": cards, "{target}": target, [TYPED]: $("typed")?.value };
    send(offer.move.replace(/\{\w+\}/g, (gap) => gaps[gap] ?? gap));
  }

  const isPlain = ({ move, targets }) => !targets.length && !bids.some((bid) => bid.move === move);
  const buttons = offers.filter(isPlain).flatMap((offer) => {
    const isMain = offer.takes_cards && offer === offers[0];
    const button = offer.card
      ? card(offer.card, "button")
      : make(isMain ? "button.main" : "button", prose(offer.label));
    button.dataset.move = offer.move;
    return [offer.move === TYPED && typingBox(), pressable(button, offer.move, () => attempt(offer))];
  });
  patch($("offers"), buttons);
  drawBids(bids, offers, send);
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

// Every bid has its own place, and is dark until it is on offer.
function drawBids(bids, offers, send) {
  const buttons = bids.map(({ move, label, cards }) => {
    const isOpen = offers.some((offer) => offer.move === move);
    const button = make(isOpen ? "button.main" : "button", row(cards));
    button.dataset.move = move;
    return Object.assign(pressable(button, move, () => send(move)), { ariaLabel: label, disabled: !isOpen });
  });
  patch($("bids"), [make("span", word("bid")), ...buttons]);
  $("bids").hidden = !bids.length;
}

function typingBox() {
  const box = Object.assign(make("input"), { id: "typed", maxLength: 200 });
  box.dataset.id = "typed";
  box.setAttribute("aria-labelledby", "prompt");
  return box;
}
