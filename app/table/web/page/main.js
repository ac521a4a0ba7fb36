import { download } from "./games.js";
import { prepareHelp } from "./help.js";
import { $, NARROW } from "./parts.js";
import { refreshPlay, startPlay } from "./play.js";
import { refreshReplay, startReplay } from "./replay.js";
import { ask, complain } from "./requests.js";
import { labelPage, switchLanguage } from "./words.js";

async function start() {
  labelPage();
  prepareHelp();
  for (const button of document.querySelectorAll(".close")) {
    button.onclick = () => button.closest("dialog").close();
  }
  const { lobby, replay } = await ask("start");
  // Or what has been scrolled into sight would move. Without the font, the system's will do.
  await document.fonts.load("1em Paizhuo").catch(console.error);
  const asked = Object.fromEntries(new URLSearchParams(location.search));
  const reviewed = replay ?? (asked.review && { ...asked, name: asked.review, move: Infinity });
  const refresh = () => (reviewed ? refreshReplay() : refreshPlay()).catch(complain);
  document.body.dataset.mode = reviewed ? "replay" : "play";
  $("to-table").hidden = !(lobby && reviewed);
  Object.assign($("download"), { hidden: !lobby, disabled: !reviewed, onclick: () => download(reviewed.name) });
  $("to-table").onclick = () => location.assign(".");
  $("language").onclick = $("menu-language").onclick = () => {
    switchLanguage();
    refresh();
  };
  NARROW.onchange = refresh;
  await (reviewed ? startReplay(reviewed) : startPlay(lobby));
}

start().catch(complain);
