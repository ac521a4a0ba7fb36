// Stepping through a record. The place in it outlasts a reload.

import { helpWith } from "./help.js";
import { drawCostliest, findMarks } from "./marks.js";
import { $, card, fill, make, prose, reveal } from "./parts.js";
import { ask, clearComplaints, complain } from "./requests.js";
import { drawAdvice, drawFrame, drawLog, showResult } from "./table.js";
import { word } from "./words.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
const storedAs = () => `place ${address}${location.search}`;
let address, place, review, marks;
let loads = 0;

export async function startReplay({ name, deal = 0, seat, move = 0 }) {
  address = `reviews/${encodeURIComponent(name)}`;
  const first = { deal, seat: seat ?? "", move };
  const stored = JSON.parse(sessionStorage.getItem(storedAs()));
  $("viewer").onchange = () => load({ ...place, seat: $("viewer").value }).catch(complain);
  $("deal").onchange = () => load({ ...place, deal: $("deal").value, move: 0 }).catch(complain);
  await load(stored ?? first);
  $("step").oninput = () => show(Number($("step").value));
  $("back").onclick = () => step(-1);
  $("forward").onclick = () => step(1);
  $("next-mark").onclick = () => show(nextMark());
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
  const query = { deal: wanted.deal, ...(wanted.seat === "" ? {} : { seat: wanted.seat }) };
  [place, review] = [wanted, null];
  document.body.dataset.state = "loading";
  fill($("prompt"), make("span.busy", word("loading")));
  const answer = await ask(address, query);
  if (!isWanted()) return;
  [review, marks] = [answer, new Map()];
  document.body.dataset.state = "replay";
  clearComplaints();
  helpWith(review.about);
  offerViews();
  show(place.move);
  findMarks(address, query, marks, isWanted, drawMarks).catch((error) => isWanted() && complain(error));
}

function offerViews() {
  const seats = review.frames[0].places.map(({ seat }) => new Option(word("seat", seat), seat));
  const deals = [...Array(review.deals).keys()].map((deal) => new Option(deal + 1, deal));
  fill($("viewer"), new Option(word("allCards"), ""), seats).value = place.seat;
  fill($("deal"), deals).value = place.deal;
  $("deal").parentElement.hidden = review.deals === 1;
  $("step").max = review.frames.length - 1;
}

const nextMark = () => [...marks.keys()].find((move) => move > place.move);

// The passes of a draw are stepped over.
function step(direction) {
  if (!review) return;
  const { frames } = review;
  const isDull = (move) => frames[move]?.logged === frames[move - 1]?.logged && !marks.has(move);
  let move = place.move + direction;
  while (move > 0 && move < frames.length - 1 && isDull(move)) move += direction;
  show(move);
}

function show(wanted) {
  if (!review) return;
  const last = review.frames.length - 1;
  place.move = $("step").value = document.body.dataset.turn = Math.max(0, Math.min(wanted, last));
  sessionStorage.setItem(storedAs(), JSON.stringify(place));
  const frame = review.frames[place.move];
  fill($("hand"), frame.places[frame.near].hand.map((face) => card(face)));
  fill($("prompt"), `${place.move} / ${last} · `, prose(frame.move || word("toMove", frame.to_move)));
  drawFrame(frame);
  drawMarks();
  showResult();
}

// From a seat's view, later moves are left out: they would show what it did not yet know.
function drawMarks() {
  const { frames, log } = review;
  const known = place.seat === "" ? frames.length - 1 : place.move;
  const mark = marks.get(place.move);
  if (mark) drawAdvice(word("wouldHavePlayed", mark.agent), mark);
  else reveal($("advice"));
  drawCostliest(marks, (move) => move <= known && frames[move].move, place.move, show);
  $("next-mark").disabled = nextMark() === undefined;
  drawLog(log.slice(0, frames[known].logged));
  [...$("log").children].forEach((line, index) => {
    const move = frames.findIndex((frame) => frame.logged > index);
    line.value = move;
    line.onclick = () => show(move);
    line.classList.toggle("mark", marks.has(move));
    if (line.classList.toggle("current", move === place.move)) {
      $("log").scrollTop = line.offsetTop - $("log").clientHeight / 2;
    }
  });
}
