import { $, ask, complain } from "./parts.js";
import { refreshPlay, startPlay } from "./play.js";
import { refreshReplay, startReplay } from "./replay.js";
import { labelPage, switchLanguage } from "./words.js";

async function start() {
  labelPage();
  const { lobby, replay } = await ask("start");
  document.body.dataset.mode = lobby ? "play" : "replay";
  $("language").onclick = $("menu-language").onclick = () => {
    switchLanguage();
    (lobby ? refreshPlay() : refreshReplay()).catch(complain);
  };
  await (lobby ? startPlay(lobby) : startReplay(replay));
}

start().catch(complain);
