// Stepping through a record. The place in it outlasts a reload.

import { drawLesson } from "./advice.js";
import { drawCurve } from "./curve.js";
import { helpWith } from "./help.js";
import { drawRows, findMarks, listed } from "./marks.js";
import { $, card, fill, make, prose } from "./parts.js";
import { ask, clearComplaints, complain } from "./requests.js";
import { drawFrame, drawLog, showResult } from "./table.js";
import { word } from "./words.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
const storedAs = () => `place ${address}${location.search}`;
let address, place, review, marks;
let you; // the seat that the review was opened for, if any
let taught; // the mark whose lesson is on the table
let order; // "play" while the lessons come; then "cost", unless the reader has begun on the rows
let loads = 0;

export async function startReplay({ name, deal = 0, seat, move = 0 }) {
  address = `reviews/${encodeURIComponent(name)}`;
  you = seat ?? "";
  const first = { deal, seat: you, move, reached: 0 };
  const stored = JSON.parse(sessionStorage.getItem(storedAs()));
  $("viewer").onchange = () => load({ ...place, seat: $("viewer").value }).catch(complain);
  $("deal").onchange = () => load({ ...place, deal: $("deal").value, move: 0, reached: 0 }).catch(complain);
  await load(stored ?? first);
  $("step").oninput = () => show(Number($("step").value));
  $("back").onclick = () => step(-1);
  $("forward").onclick = () => step(1);
  $("next-mark").onclick = () => showBefore(nextMark());
  document.onkeydown = (event) => {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault(); // or a list that has the focus would change its choice
    step(ARROWS[event.key]);
  };
}

export const refreshReplay = () => load(place);

// Only the latest choice is shown. Until it comes nothing is, since the last may show too much.
async function load(wanted) {
  const own = ++loads;
  const isWanted = () => own === loads;
  const query = Object.fromEntries(Object.entries({ deal: wanted.deal, seat: wanted.seat, you }).filter(([, each]) => each !== ""));
  [place, review] = [wanted, null];
  document.body.dataset.state = "loading";
  fill($("prompt"), make("span.busy", word("loading")));
  const answer = await ask(address, query);
  if (!isWanted()) return;
  [review, marks, order] = [answer, new Map(), "play"];
  document.body.dataset.state = "replay";
  clearComplaints();
  helpWith(review.about);
  offerViews();
  show(place.move);
  findMarks(address, query, marks, isWanted, drawMarks).then(
    () => isWanted() && sortRows(),
    (error) => isWanted() && complain(error),
  );
}

function offerViews() {
  const seats = review.frames[0].places.map(({ seat }) => new Option(word("seat", seat) + (isYou(seat) ? ` · ${word("you")}` : ""), seat));
  const deals = [...Array(review.deals).keys()].map((deal) => new Option(deal + 1, deal));
  fill($("viewer"), new Option(word("allCards"), ""), seats).value = place.seat;
  fill($("deal"), deals).value = place.deal;
  $("deal").parentElement.hidden = review.deals === 1;
  $("step").max = review.frames.length - 1;
}

const isYou = (seat) => String(seat) === String(you);
const isListed = (move) => listed(marks).includes(move);

// After the last, it is the first again.
function nextMark() {
  const moves = listed(marks).filter((move) => marks.get(move).verdict !== "fine");
  return moves.find((move) => move > place.move + 1) ?? moves[0];
}

function sortRows() {
  if (order === "play") order = "cost";
  drawMarks();
}

function showBefore(move) {
  if (order === "play") order = "kept";
  show(move - 1);
}

// The passes of a draw are stepped over.
function step(direction) {
  if (!review) return;
  const { frames } = review;
  const isDull = (move) => frames[move]?.logged === frames[move - 1]?.logged && !isListed(move + 1);
  let move = place.move + direction;
  while (move > 0 && move < frames.length - 1 && isDull(move)) move += direction;
  show(move);
}

function show(wanted) {
  if (!review) return;
  const last = review.frames.length - 1;
  place.move = $("step").value = document.body.dataset.turn = Math.max(0, Math.min(wanted, last));
  place.reached = place.seat === "" ? last : Math.max(place.reached ?? 0, place.move);
  sessionStorage.setItem(storedAs(), JSON.stringify(place));
  const frame = review.frames[place.move];
  fill($("hand"), frame.places[frame.near].hand.map((face) => card(face)));
  fill($("prompt"), `${place.move} / ${last} · `, prose(frame.move || word("toMove", frame.to_move)));
  drawFrame(frame, frame.places.map(({ seat }) => (isYou(seat) ? null : undefined)));
  taught = null;
  drawMarks();
  showResult();
  scrollTo(0, 0);
}

// From a seat's view, later moves are left out: they would show what it did not yet know.
function drawMarks() {
  const { frames, log } = review;
  const known = place.seat === "" ? frames.length - 1 : place.move;
  const coming = place.move + 1;
  const mark = marks.get(coming)?.text ? marks.get(coming) : undefined;
  if (mark !== taught) drawLesson((taught = mark));
  drawRows(marks, listed(marks, order === "cost"), place.reached + 1, coming, showBefore);
  drawCurve(review.curve, place.seat === "" ? [] : stops(), coming, showBefore);
  $("next-mark").disabled = nextMark() === undefined;
  drawLog(log.slice(0, frames[known].logged));
  [...$("log").children].forEach((line, index) => {
    const move = frames.findIndex((frame) => frame.logged > index);
    line.value = move;
    line.onclick = () => (isListed(move) ? showBefore(move) : show(move));
    line.dataset.sign = marks.get(move)?.sign ?? "";
    if (line.classList.toggle("current", move === place.move)) {
      $("log").scrollTop = line.offsetTop - $("log").clientHeight / 2;
    }
  });
}

// The curve ends at the deal's result. What has not been reached is left undrawn.
function stops() {
  const end = { move: review.frames.length, value: review.frames.at(-1).returns[place.seat] };
  const all = [...[...marks].map(([move, mark]) => ({ ...mark, move })), end];
  return marks.size ? all.map((stop) => (stop.move <= place.reached + 1 ? stop : { move: stop.move })) : [];
}
