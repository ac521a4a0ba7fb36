// Draws a frame. It knows where things lie on a table, and nothing of any game's rules.

import { $, fill, make, prose, reveal, row } from "./parts.js";
import { word } from "./words.js";

// From the viewer round to its right: play goes anticlockwise.
const SIDES = { 2: ["near", "far"], 4: ["near", "right", "far", "left"] };

export function drawFrame(frame, names = []) {
  const seats = frame.places.length;
  const sideOf = (place) => SIDES[seats][(place.seat - frame.near + seats) % seats];
  const others = frame.places.filter((place) => place.seat !== frame.near);
  document.body.classList.toggle("duel", Boolean(frame.board));
  fill($("title"), frame.title);
  fill($("facts"), frame.facts.map((fact) => make("li", prose(fact))));
  fill(
    $("felt"),
    others.map((place) => make(`div.seat.${sideOf(place)}`, plate(frame, place, names), row(place.hand))),
    frame.board ? board(frame.board) : frame.places.map((place) => play(place, sideOf(place))),
  );
  const own = frame.places[frame.near];
  fill($("own"), row(own.hand), plate(frame, own, names));
  fill($("piles"), frame.piles.flatMap((pile) => [make("h2", pile.label), row(pile.cards)]));
  drawLastTrick(frame.last_trick);
}

function plate(frame, place, names) {
  const name = names[place.seat] === null ? word("you") : names[place.seat];
  const hidden = place.hand.length > 0 && !place.hand[0];
  const tags = [...place.tags, ...(hidden ? [word("inHand", place.hand.length)] : [])];
  return make(
    place.seat === frame.to_move ? "div.plate.moving" : "div.plate",
    make("strong", word("seat", place.seat), name && ` · ${name}`),
    frame.returns.length && signed(frame.returns[place.seat]),
    tags.map((tag) => make("span.tag", prose(tag))),
  );
}

function signed(value) {
  const text = value < 0 ? `−${-value}` : `+${value}`;
  return make(value < 0 ? "span.score.lost" : "span.score", text);
}

function play(place, side) {
  const top = place.on_top ? ".on-top" : "";
  return make(`div.play.${side}${top}`, row(place.played), place.said && make("p", place.said));
}

function board(svg) {
  return make("div.board", new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
}

function drawLastTrick(plays) {
  const lines = plays.map((place) =>
    make(place.on_top ? "div.on-top" : "div", make("span", word("seat", place.seat)), row(place.played)),
  );
  fill($("last-trick"), lines.length && [make("h2", word("lastTrick")), make("div.plays", ...lines)]);
}

export function drawResult(frame, standing = "") {
  const lines = frame.scoring.map((line) => make("p", prose(line)));
  reveal($("result"), lines, standing && make("p.standing", standing));
}

export function drawLog(lines) {
  fill($("log"), lines.map((line) => make("li", prose(line))));
}

export function drawAdvice(heading, moves) {
  const options = moves.map(({ label, chance }) =>
    make("span.option", prose(label), make("b", chance < 0.005 ? "<1%" : `${Math.round(100 * chance)}%`)),
  );
  reveal($("advice"), options.length && [make("span", heading), ...options]);
}
