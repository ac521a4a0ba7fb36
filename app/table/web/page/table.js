// Draws a frame. It knows where things lie on a table, and nothing of any game's rules.

import { fitFelt } from "./fit.js";
import { $, NARROW, fill, make, paragraphs, prose, reveal, row } from "./parts.js";
import { word } from "./words.js";

const SIDES = ["near", "right", "far", "left"];

// Play goes anticlockwise. With more than four seats, several share the far side.
function sideOf(frame, place) {
  const seats = frame.places.length;
  const away = (place.seat - frame.near + seats) % seats;
  if (away === 0) return "near";
  if (seats === 2) return "far";
  return away === 1 ? "right" : away === seats - 1 ? "left" : "far";
}

// All but the viewer's own hand. In `names`, null stands for the player.
export function drawFrame(frame, names = [], standing = []) {
  document.body.classList.toggle("duel", Boolean(frame.board));
  fill($("title"), frame.title);
  fill($("facts"), paragraphs(frame.facts, "li"));
  const sides = SIDES.map((side) => {
    const places = frame.places.filter((place) => sideOf(frame, place) === side);
    const seat = (place) => make("div.seat", plate(frame, place, names), row(place.hand));
    return [
      side !== "near" && places.length && make(`div.seats.${side}`, places.map(seat)),
      !frame.board && make(`div.plays.${side}`, places.map(play)),
    ];
  });
  fill($("felt"), sides, frame.board && board(frame.board[NARROW.matches ? "narrow" : "wide"]));
  fill($("own-plate"), plate(frame, frame.places[frame.near], names));
  reveal($("notes"), paragraphs(frame.notes));
  reveal($("result"), paragraphs(frame.scoring), paragraphs(standing, "p.standing"));
  fill($("piles"), frame.piles.map((pile) => [make("h2", pile.label), row(pile.cards)]));
  drawLastTrick(frame.last_trick);
  fitFelt();
}

// Where it does not all fit, the end of the result is in sight, and the rest scrolls.
export function showResult() {
  if (!$("result").hidden) $("words").scrollTop = $("words").scrollHeight;
}

function plate(frame, place, names) {
  const name = names[place.seat] === null ? word("you") : names[place.seat];
  const hidden = place.hand.length > 0 && !place.hand[0];
  const tags = [...place.tags, ...(hidden ? [word("inHand", place.hand.length)] : [])];
  const isMoving = place.seat === frame.to_move && !frame.draw_pass;
  const element = make(
    isMoving ? "div.plate.moving" : "div.plate",
    make("strong", word("seat", place.seat), name && make("span.agent", ` · ${name}`)),
    frame.returns.length && signed(frame.returns[place.seat]),
    paragraphs(tags, "span.tag"),
  );
  element.dataset.seat = place.seat;
  return element;
}

function signed(value) {
  const text = value < 0 ? `−${-value}` : `+${value}`;
  return make(value < 0 ? "span.score.lost" : "span.score", text);
}

function play(place) {
  const top = place.on_top ? ".on-top" : "";
  return make(`div.play${top}`, row(place.played), place.said && make("p", place.said));
}

function board(markup) {
  const svg = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  const holder = make("div.board", svg);
  holder.style.aspectRatio = svg.viewBox.baseVal.width / svg.viewBox.baseVal.height;
  return holder;
}

function drawLastTrick(plays) {
  const lines = plays.map((place) =>
    make(place.on_top ? "div.on-top" : "div", make("span", word("seat", place.seat)), row(place.played)),
  );
  fill($("last-trick"), lines.length && [make("h2", word("lastTrick")), make("div.trick", lines)]);
}

export function drawLog(lines) {
  fill($("log"), paragraphs(lines, "li"));
}
