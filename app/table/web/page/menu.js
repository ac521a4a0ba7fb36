// The form that starts a game.

import { drawInterrupted, openGames } from "./games.js";
import { openHelp } from "./help.js";
import { $, fill, prose } from "./parts.js";
import { ask, clearComplaints, complain } from "./requests.js";

const form = $("choice").elements;
let games;

export function prepareMenu(lobby, sitDown) {
  games = lobby.games;
  offerAll(lobby.default);
  form.game.onchange = () => offerAll({ game: form.game.value, match: form.match.checked });
  form.rules.onchange = form.agent.onchange = () => offerAll(chosen());
  $("new-game").onclick = () => openMenu().catch(complain);
  $("menu-games").onclick = () => openGames().catch(complain);
  $("menu-help").onclick = () => {
    const { game, rules, match } = chosen();
    openHelp({ game, rules, match });
  };
  $("choice").onsubmit = (event) => {
    event.preventDefault();
    sitDown(chosen());
  };
}

export async function openMenu() {
  await drawInterrupted().catch(complain);
  clearComplaints();
  if (!$("menu").open) $("menu").showModal();
}

// For a new language.
export async function refreshMenu() {
  ({ games } = (await ask("start")).lobby);
  offerAll(chosen());
  if ($("menu").open) await openMenu();
}

function chosen() {
  const [game, rules, agent] = [form.game.value, form.rules.value, form.agent.value];
  return { game, rules, agent, seat: Number(form.seat.value), match: form.match.checked };
}

// What `choice` leaves out gets the game's first option.
function offerAll(choice) {
  const game = games[choice.game];
  const names = Object.entries(games).map(([value, { label }]) => ({ value, label }));
  const seats = [...Array(game.seats).keys()].map((value) => ({ value, label: value }));
  offer(form.game, names, choice.game);
  fill($("rules-line"), prose(offer(form.rules, game.rules, choice.rules).line));
  fill($("agent-line"), prose(offer(form.agent, game.agents, choice.agent).line));
  offer(form.seat, seats, choice.seat);
  form.match.disabled = !game.matches;
  form.match.checked = choice.match && game.matches;
}

function offer(select, options, wanted) {
  const option = options.find((each) => each.value === wanted) ?? options[0];
  fill(select, options.map(({ value, label }) => new Option(label, value))).value = option.value;
  return option;
}
