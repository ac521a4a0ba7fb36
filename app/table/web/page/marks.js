// A replay's marks and what each cost. They come bit by bit, while the record can be read.

import { $, fill, make, patch, pressable, prose } from "./parts.js";
import { ask } from "./requests.js";
import { word } from "./words.js";

let hasCosts; // only one seat's moves can be put in order of cost

// Fills `marks`, by the number of the move, and calls `changed` whenever it has more.
export async function findMarks(address, query, marks, isWanted, changed) {
  hasCosts = "seat" in query;
  changed();
  fill($("progress"), make("span.busy", word("marking")));
  for (let first = 1; first !== null; ) {
    const found = await ask(`${address}/marks`, { ...query, first });
    if (!isWanted()) return;
    for (const [move, mark] of Object.entries(found.marks)) marks.set(Number(move), mark);
    first = found.next;
    changed();
  }
  for (const [move, mark] of hasCosts ? marks : []) {
    mark.cost = await ask(`${address}/cost`, { deal: query.deal, move });
    if (!isWanted()) return;
    changed();
  }
  fill($("progress"), !marks.size ? word("noMarks") : !hasCosts && word("chooseSeat"));
}

// `told` gives a move in words, or nothing for one that the viewer has not yet seen.
export function drawCostliest(marks, told, current, show) {
  const mean = ([, mark]) => mark.cost?.mean ?? -Number.MAX_VALUE;
  const ranked = hasCosts ? [...marks].sort((one, other) => mean(other) - mean(one)) : [];
  const rows = ranked.map(([move, { cost }]) => {
    const row = make(
      "button",
      make("span", word("moveNumber", move), told(move) && [" · ", prose(told(move))]),
      make(cost?.proved ? "span.cost.proved" : "span.cost", cost?.text ?? word("costing")),
    );
    row.classList.toggle("current", move === current);
    return pressable(row, `move ${move}`, () => show(move));
  });
  patch($("costs"), rows);
}
