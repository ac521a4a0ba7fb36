// A game in play. The server holds it; this tab holds only its key.

import { choose, offerMoves } from "./hand.js";
import { prepareMenu } from "./menu.js";
import { $, Refusal, ask, complain, fill, make, prose, reveal } from "./parts.js";
import { drawAdvice, drawFrame, drawLog, drawResult } from "./table.js";
import { word } from "./words.js";

const LOCK_WAIT = 500;
const DRAW_SPEED = 5; // how much faster than moves the cards are drawn
let key = null;
let timer;

export async function startPlay(lobby) {
  prepareMenu(lobby, (choice) => sitDown(choice).catch(complain));
  $("download").onclick = () => download().catch(complain);
  $("pace").value = localStorage.getItem("pace") ?? $("pace").value;
  $("pace").onchange = () => localStorage.setItem("pace", $("pace").value);
  if (await resume(sessionStorage.getItem("key"))) return;
  if (lobby.decided) await sitDown(lobby.default);
  else $("menu").showModal();
}

export async function refreshPlay() {
  if (key) show(await ask(`sittings/${key}`));
}

async function resume(stored) {
  if (!stored || !(await claim(stored))) return false;
  try {
    show(await ask(`sittings/${(key = stored)}`));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    key = null; // the server has been restarted
  }
  return key !== null;
}

// A duplicated tab inherits the key, so a lock says which tab has the game.
function claim(wanted) {
  return new Promise((resolve) => {
    const holdForever = () => new Promise(() => resolve(true));
    const signal = AbortSignal.timeout(LOCK_WAIT);
    navigator.locks.request(wanted, { signal }, holdForever).catch(() => resolve(false));
  });
}

async function sitDown(choice) {
  clearTimeout(timer);
  key = null;
  fill($("offers"));
  fill($("prompt"), word("preparing"));
  ({ key } = await ask("sittings", choice));
  sessionStorage.setItem("key", key);
  await claim(key);
  await refreshPlay();
}

async function act(turn, move) {
  const asked = key;
  try {
    const view = await ask(`sittings/${asked}`, { turn, move });
    if (asked === key) show(view);
  } catch (error) {
    complain(error);
  }
}

function show(view) {
  clearTimeout(timer);
  drawFrame(view, view.names);
  drawResult(view, view.standing);
  drawLog(view.log);
  drawAdvice("", []);
  reveal($("refusal"));
  $("log").scrollTop = $("log").scrollHeight;
  $("download").disabled = !view.has_record;
  const state = view.to_move === null ? "over" : view.my_turn ? "mine" : "theirs";
  Object.assign(document.body.dataset, { state, turn: view.turn });
  if (state === "mine") {
    fill($("prompt"), prose(view.prompt));
    const moves = offerMoves(view, (move) => act(view.turn, move));
    fill($("offers"), moves, button("hint", () => hint(view.turn).catch(complain)));
  } else if (state === "over") {
    fill($("prompt"));
    fill($("offers"), button("nextDeal", () => act(view.turn)));
  } else {
    fill($("prompt"), view.drawing ? word("drawing") : word("thinking", view.to_move));
    fill($("offers"));
    timer = setTimeout(() => act(view.turn), $("pace").value / (view.drawing ? DRAW_SPEED : 1));
  }
}

function button(name, action) {
  const onclick = (event) => event.detail < 2 && action();
  return Object.assign(make("button", word(name)), { id: name, onclick });
}

async function hint(turn) {
  const { agent, moves } = await ask(`sittings/${key}/hint`);
  if (document.body.dataset.turn !== String(turn)) return;
  drawAdvice(word("wouldPlay", agent), moves);
  reveal($("refusal"));
  choose(moves[0].cards);
}

async function download() {
  const record = await ask(`sittings/${key}/record`);
  const href = URL.createObjectURL(new Blob([JSON.stringify(record, null, 1)]));
  Object.assign(make("a"), { href, download: `${record.game}.json` }).click();
}
