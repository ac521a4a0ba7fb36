// A game in play: whose turn it is, and what happens next.

import { drawHint } from "./advice.js";
import { keepingFocus } from "./focus.js";
import { download, prepareGames, reviewAddress } from "./games.js";
import { drawHand, liftOnly, liftedCards } from "./hand.js";
import { helpWith } from "./help.js";
import { openMenu, prepareMenu, refreshMenu } from "./menu.js";
import { drawOffers } from "./offers.js";
import { $, fill, make, patch, pressable, prose, reveal } from "./parts.js";
import { Refusal, ask, complain, tell } from "./requests.js";
import { address, comeBack, goOn, send, sitDown } from "./seat.js";
import { drawFrame, drawLog, showResult } from "./table.js";
import { word } from "./words.js";

const CARD_PACE = 0.6; // of a move's
const TIME_TO_BID = 2000; // more milliseconds for the card that makes a new bid possible
const RETRY = 1000;
let view = null;
let timer;
let isStuck = false; // an agent has been refused, and will be again unless something changes
let notice = null; // a refusal that stays until the player does something
let ahead = { deal: null, done: 1 }; // how far the opponent has worked the deal out
let queue = Promise.resolve();

// Requests go one at a time, so that a late answer never replaces a newer one.
const inTurn = (task) => (queue = queue.then(task).catch(failed));
const isPaused = () => sessionStorage.getItem("paused") === "true"; // so it outlasts a reload
const setPaused = (wanted) => sessionStorage.setItem("paused", wanted);
const isCurrent = (seen) => seen.saved === view.saved && seen.turn === view.turn;
const stateOf = ({ to_move, draw_pass, my_turn }) =>
  to_move === null ? "over" : draw_pass ? "drawing" : my_turn ? "mine" : "theirs";

export async function startPlay(lobby) {
  prepareMenu(lobby, (choice) => begin(() => sitDown(choice)));
  prepareGames((name) => begin(() => goOn(name)));
  $("download").onclick = () => download(view.last_finished);
  $("pace").value = localStorage.getItem("pace") ?? $("pace").value;
  $("pace").onchange = () => localStorage.setItem("pace", $("pace").value);
  await inTurn(async () => {
    const kept = await comeBack();
    if (kept) show(kept);
    else if (lobby.decided) begin(() => sitDown(lobby.default));
    else await openMenu();
  });
}

export async function refreshPlay() {
  notice = null;
  const hadHint = $("advice").querySelector(".option");
  await inTurn(async () => view && show(await goOn(view.saved)));
  await refreshMenu();
  if (hadHint && view.my_turn) await hint(false).catch(hintFailed);
}

function begin(request) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.body.dataset.state = "preparing";
  drawOffers([], []);
  fill($("prompt"), make("span.busy", word("preparing")));
  inTurn(() => request().then(showAnew, notBegun));
}

function showAnew(next, reason = null) {
  notice = reason;
  setPaused(false);
  liftOnly([]);
  show(next);
}

async function notBegun(error) {
  if (view) show(view);
  await openMenu();
  complain(error);
}

// Without a move, it is for the agents or the dealer to go on.
function act(move) {
  const seen = view;
  clearTimeout(timer);
  inTurn(async () => {
    // A bid still counts if the next card came while its button was being pressed.
    const isLateBid = seen.draw_pass && move && view.offers.some((offer) => offer.move === move);
    if (isCurrent(seen) || isLateBid) {
      const next = await send(view.turn, move);
      if (move || next.to_move === null || view.to_move === null) liftOnly([]);
      if (move || view.to_move === null) notice = null;
      if (move) setPaused(false);
      show(next);
    } else if (seen.draw_pass && move) {
      throw new Refusal(word("tooLate"));
    }
  });
}

async function failed(error) {
  if (error.isOvertaken) return goOn().then((next) => showAnew(next, error), failed);
  if (!view || error.isGone) await openMenu();
  if (view) {
    isStuck = error instanceof Refusal && stateOf(view) === "theirs";
    keepingFocus(draw);
    if (!isStuck && !error.isGone) goOnAfter(RETRY);
  }
  complain(error);
}

function show(next) {
  view = next;
  isStuck = false;
  if (view.works_ahead && view.to_move !== null) workAhead();
  keepingFocus(draw);
  reveal($("advice"));
  reveal($("refusal"), prose(view.save_fault || notice?.reason || ""));
  const pace = Number($("pace").value);
  goOnAfter(view.draw_pass ? CARD_PACE * pace + TIME_TO_BID * view.new_choice : pace);
}

// It goes on beside the player's moves. If it fails, the opponent does that work on its turn.
async function workAhead() {
  const [game, deal] = [address(), `${view.saved} ${view.deals}`];
  if (ahead.deal === deal) return;
  const work = (ahead = { deal, done: 0 });
  while (work === ahead && work.done < 1) {
    work.done = (await tell(`${game}/ahead`, {}).catch(() => ({ done: 1 }))).done;
    if (document.body.dataset.state === "theirs") fill($("prompt"), prompt("theirs"));
  }
}

function goOnAfter(delay) {
  clearTimeout(timer);
  if (stateOf(view) === "theirs") timer = setTimeout(act, delay);
  if (stateOf(view) === "drawing") timer = setTimeout(drawOn, delay);
}

// No chance to bid goes by while the player is looking elsewhere.
function drawOn() {
  if (isPaused() || document.hidden || document.querySelector("dialog[open]")) goOnAfter(RETRY);
  else act();
}

function draw() {
  const state = stateOf(view);
  const offers = view.offers.filter((offer) => offer.move !== view.draw_pass);
  Object.assign(document.body.dataset, { state, turn: view.turn });
  helpWith(view.about);
  drawHand(view.places[view.near].hand, offers);
  fill($("prompt"), prompt(state));
  patch($("tools"), tools(state));
  drawFrame(view, view.names, view.standing);
  drawOffers(offers, view.bids, act);
  showResult();
  drawLog(view.log);
  $("log").scrollTop = $("log").scrollHeight;
  $("download").disabled = !view.last_finished;
}

function prompt(state) {
  if (state === "drawing") return view.my_turn ? word("mayBid") : word("drawing");
  if (state === "theirs") return make("span.busy", waitingFor());
  return state === "mine" && prose(view.prompt);
}

function waitingFor() {
  const isSolving = view.works_ahead && 0 < ahead.done && ahead.done < 1;
  return isSolving ? word("solving", `${Math.round(100 * ahead.done)}%`) : word("thinking", view.to_move);
}

// They are far from the moves' buttons, so that a click meant for a move cannot deal again.
function tools(state) {
  const button = (id, label, action, kind = "button") =>
    Object.assign(pressable(make(kind, label), id, action), { id });
  if (state === "over") {
    const review = () => location.assign(reviewAddress(view.saved, view.deals, view.near));
    const next = view.match_over ? word("newMatch") : word("nextDeal");
    return [button("review", word("review"), review), button("next", next, act, "button.main")];
  }
  const hints = button("hint", word("hint"), () => hint(true).catch(hintFailed));
  return [
    isStuck && button("retry", word("tryAgain"), act),
    state === "drawing" && button("pause", isPaused() ? word("drawOn") : word("pause"), () => pause(!isPaused())),
    view.has_hints && Object.assign(hints, { disabled: !view.my_turn }),
  ];
}

function pause(wanted) {
  setPaused(wanted);
  patch($("tools"), tools(stateOf(view)));
  goOnAfter(0);
}

async function hint(liftsCards) {
  if (view.draw_pass) pause(true);
  await queue;
  const seen = view;
  reveal($("advice"), make("span.busy", word("hinting")));
  const advice = await ask(`${address()}/hint`, { turn: view.turn });
  if (!isCurrent(seen)) return;
  drawHint(advice, take);
  reveal($("refusal"), view.save_fault);
  if (liftsCards) liftOnly(advice.moves[0].cards);
}

// A hinted move has its cards lifted. One with no card to lift, such as a pass, is made at once.
function take(cards, move) {
  liftOnly(cards);
  if (!liftedCards().length) act(move);
}

function hintFailed(error) {
  reveal($("advice"));
  return error.isGone || error.isOvertaken ? inTurn(() => failed(error)) : complain(error);
}
