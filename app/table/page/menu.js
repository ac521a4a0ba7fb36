// The form that starts a game.

import { $, fill } from "./parts.js";
import { word } from "./words.js";

const form = $("menu").firstElementChild.elements;

export function prepareMenu(lobby, sitDown) {
  const offer = (select, values, label) =>
    fill(select, values.map((value) => new Option(label(value), value)));
  const translated = (select) => [...select.options].forEach((each) => (each.dataset.word = each.value));

  function showGame() {
    const game = lobby.games[form.game.value];
    translated(offer(form.rules, game.rules, word));
    offer(form.agent, game.agents, String);
    offer(form.seat, [...Array(game.seats).keys()], String);
    form.match.disabled = !game.matches;
    form.match.checked &&= game.matches;
  }

  translated(offer(form.game, Object.keys(lobby.games), word));
  form.game.value = lobby.default.game;
  showGame();
  form.seat.value = lobby.default.seat;
  form.match.checked = lobby.default.match;
  form.game.onchange = showGame;
  $("new-game").onclick = () => $("menu").showModal();
  $("menu").firstElementChild.onsubmit = () =>
    sitDown({
      game: form.game.value,
      rules: form.rules.value,
      agent: form.agent.value,
      seat: Number(form.seat.value),
      match: form.match.checked,
    });
}
