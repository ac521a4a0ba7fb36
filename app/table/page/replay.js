// Stepping through a record.

import { $, ask, complain, fill, prose } from "./parts.js";
import { drawAdvice, drawFrame, drawLog, drawResult } from "./table.js";
import { word } from "./words.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
let about, frames, log;
const at = () => Number($("step").value);

export async function startReplay(replay) {
  about = replay;
  fill($("deal"), [...Array(about.deals).keys()].map((deal) => new Option(deal + 1, deal)));
  $("deal").parentElement.hidden = about.deals === 1;
  $("viewer").onchange = () => refreshReplay().catch(complain);
  $("deal").onchange = () => refreshReplay().then(() => show(0), complain);
  await refreshReplay(about.seat ?? "");
  $("step").oninput = () => show(at());
  $("back").onclick = () => show(at() - 1);
  $("forward").onclick = () => show(at() + 1);
  $("next-mark").onclick = () => show(nextMark());
  document.onkeydown = ({ key, target }) => {
    if (key in ARROWS && !target.matches("input, select")) show(at() + ARROWS[key]);
  };
}

export async function refreshReplay(seat = $("viewer").value) {
  const seats = [...Array(about.seats).keys()].map((each) => new Option(word("seat", each), each));
  fill($("viewer"), new Option(word("allCards"), ""), seats).value = seat;
  fill($("prompt"), word("preparing"));
  const query = { deal: $("deal").value, ...(seat === "" ? {} : { seat }) };
  ({ frames, log } = await ask("replay", undefined, query));
  $("step").max = frames.length - 1;
  drawLog(log);
  [...$("log").children].forEach((line, place) => {
    line.classList.toggle("mark", frames[place + 1].instead.length > 0);
    line.onclick = () => show(place + 1);
  });
  show(at());
}

const nextMark = () => frames.findIndex((frame, place) => place > at() && frame.instead.length);

function show(wanted) {
  $("step").value = wanted; // the slider keeps it in range
  const frame = frames[at()];
  drawFrame(frame);
  drawResult(frame);
  drawAdvice(word("wouldHavePlayed", about.agent), frame.instead);
  const move = frame.move ?? word("toMove", frame.to_move);
  fill($("prompt"), `${at()} / ${log.length} · `, prose(move));
  $("next-mark").disabled = nextMark() < 0;
  document.body.dataset.turn = at();
  [...$("log").children].forEach((line, place) => {
    if (line.classList.toggle("current", place === at() - 1)) {
      $("log").scrollTop = line.offsetTop - $("log").clientHeight / 2;
    }
  });
}
