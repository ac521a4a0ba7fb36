// Which game this tab has. The tab holds only its name, and the saved game holds all the rest.

import { ask, tell } from "./requests.js";

const LOCK_WAIT = 500;

export const ownGame = () => sessionStorage.getItem("saved");
export const address = (name = ownGame()) => `sittings/${name}`;

export const sitDown = async (choice) => goOn((await tell("sittings", choice)).key);
export const goOn = async (name) => remembered(await ask(address(name)));
export const send = async (turn, move) => remembered(await tell(address(), { turn, move }));

// After a reload. Gives null if this tab has no game.
export async function comeBack() {
  if (!(await claim((sessionStorage.tab ??= crypto.randomUUID())))) {
    sessionStorage.removeItem("saved");
    await claim((sessionStorage.tab = crypto.randomUUID()));
  }
  return ownGame() && goOn(ownGame());
}

function remembered(view) {
  sessionStorage.setItem("saved", view.saved);
  return view;
}

// A duplicated tab inherits the storage, so a lock says which tab is the first. After a reload,
// the page before may hold it a moment longer.
async function claim(tab) {
  if (await lock(tab)) return true;
  await new Promise((resolve) => setTimeout(resolve, LOCK_WAIT));
  return lock(tab);
}

function lock(tab) {
  return new Promise((resolve) => {
    navigator.locks.request(tab, { ifAvailable: true }, (granted) => {
      resolve(Boolean(granted));
      return granted && new Promise(() => {});
    });
  });
}
