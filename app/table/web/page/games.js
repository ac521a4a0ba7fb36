// The saved games: those to go on with, those to review, and the running results.

import { $, fill, make, paragraphs, pressable } from "./parts.js";
import { ask, clearComplaints, complain } from "./requests.js";
import { ownGame } from "./seat.js";
import { word } from "./words.js";

const MOST_IN_MENU = 2;
let goOn;

export function prepareGames(resume) {
  goOn = resume;
  $("show-games").onclick = () => openGames().catch(complain);
}

// Of the last of a game's finished deals.
export function reviewAddress(name, deals, seat) {
  return `?${new URLSearchParams({ review: name, deal: deals - 1, seat })}`;
}

export function download(name) {
  ask(`saved/${name}`).then((record) => {
    const href = URL.createObjectURL(new Blob([JSON.stringify(record, null, 1)]));
    Object.assign(make("a"), { href, download: `${name}.json` }).click();
  }, complain);
}

export async function drawInterrupted() {
  const here = document.body.dataset.turn && ownGame();
  const { unfinished } = await ask("saved");
  const others = unfinished.filter((game) => game.name !== here);
  $("stays-saved").hidden = others.length === unfinished.length;
  fill($("interrupted"), section(word("unfinished"), others.slice(0, MOST_IN_MENU).map(unfinishedRow)));
}

export async function openGames() {
  const { results, unfinished, finished } = await ask("saved");
  const finishedRows = finished.map((game) => gameRow(game));
  fill(
    $("game-lists"),
    section(word("results"), paragraphs(results)),
    section(word("unfinished"), unfinished.map(unfinishedRow)),
    section(word("finished"), finished.length ? finishedRows : [make("p", word("noneFinished"))]),
  );
  clearComplaints();
  $("games").showModal();
}

const section = (heading, rows) => rows.length && [make("h2", heading), ...rows];

function unfinishedRow(game) {
  const button = pressable(make("button.main.go-on", word("goOn")), game.name, () => goOn(game.name));
  return gameRow(game, !game.obstacle && button);
}

function gameRow(game, button) {
  const review = () => location.assign(reviewAddress(game.name, game.deals, game.seat));
  const ofFinishedDeals = [
    pressable(make("button.review", word("review")), `review ${game.name}`, review),
    pressable(make("button.download", word("download")), `download ${game.name}`, () => download(game.name)),
  ];
  return make(
    "div.saved",
    make("div", game.game, make("p", game.facts), game.obstacle && make("p", game.obstacle)),
    make("span.buttons", game.deals && ofFinishedDeals, button),
  );
}
