// A review's rows: the decisions that are worth a look. They come at once, and their lessons follow.

import { $, fill, make, patch, pressable, prose } from "./parts.js";
import { ask } from "./requests.js";
import { word } from "./words.js";

const RANKS = ["mistake", "praised", "unweighed", "fine"];

// Fills `marks`, by the number of the move, and calls `changed` whenever it has more.
export async function findMarks(address, query, marks, isWanted, changed) {
  const working = (text) => fill($("progress"), make("span.busy", text));
  changed();
  working(word("marking"));
  for (let first = 1; first !== null; ) {
    const found = await ask(`${address}/marks`, { ...query, first });
    if (!isWanted()) return;
    for (const [move, mark] of Object.entries(found.marks)) marks.set(Number(move), mark);
    first = found.next;
    changed();
  }
  // The moves that the agent agrees with are for one seat's curve, and so they come last.
  const having = (verdict) => [...marks.keys()].filter((move) => marks.get(move).verdict === verdict);
  const waiting = [...having("unweighed"), ...("seat" in query ? having("agreed") : [])];
  for (const [done, move] of waiting.entries()) {
    working(word("weighing", `${done + 1} / ${waiting.length}`));
    const lesson = await ask(`${address}/lesson`, { ...query, move });
    if (!isWanted()) return;
    marks.set(move, lesson);
    changed();
  }
  const [mistakes, praised] = ["mistake", "praised"].map((verdict) => having(verdict).length);
  fill($("progress"), mistakes ? word("mistakes", mistakes) : word("noMistakes"), praised && ` · ${word("praised", praised)}`);
}

// The numbers of the moves that have a row, in the order of play or with the costliest mistake first.
export function listed(marks, byCost = false) {
  const moves = [...marks.keys()].filter((move) => marks.get(move).verdict !== "agreed");
  const rank = (move) => RANKS.indexOf(marks.get(move).verdict);
  const cost = (move) => marks.get(move).possible - marks.get(move).value;
  return byCost ? moves.sort((one, other) => rank(one) - rank(other) || cost(other) - cost(one)) : moves;
}

// A row tells its move only up to `reached`, since the others would show what is to come.
export function drawRows(marks, moves, reached, current, show) {
  const rows = moves.map((move) => {
    const { verdict, sign, text } = marks.get(move);
    const told = move <= reached ? [`${move}. `, prose(text)] : word("moveNumber", move);
    const row = make(`button.${verdict}`, make("b", sign), make("span", told));
    row.classList.toggle("current", move === current);
    return pressable(row, `move ${move}`, () => show(move));
  });
  patch($("costs"), rows);
}
