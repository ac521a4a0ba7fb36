// Which game this tab has. The server holds the game; the tab holds its key and its saved name.

import { Refusal, ask, tell } from "./requests.js";

const LOCK_WAIT = 500;
let key = null;
let release = () => {};

export const address = () => `sittings/${key}`;

export const sitDown = async (choice) => take(await tell("sittings", choice));
export const goOn = async (name) => take(await tell(`saved/${name}`));

// After a reload. Gives null if this tab has no game.
export async function comeBack() {
  const stored = sessionStorage.getItem("key");
  if (!stored || !(await claim(stored))) return null;
  key = stored;
  return viewFrom(() => ask(address()));
}

// A server that has been restarted no longer knows the key, but has the saved game.
export async function viewFrom(request) {
  try {
    return remembered(await request());
  } catch (error) {
    if (!(error instanceof Refusal && error.isGone)) throw error;
    return { ...(await goOn(sessionStorage.getItem("saved"))), resumed: true };
  }
}

async function take(answer) {
  release();
  sessionStorage.setItem("key", (key = answer.key));
  await claim(key);
  return remembered(await ask(address()));
}

function remembered(view) {
  sessionStorage.setItem("saved", view.saved);
  return view;
}

// A duplicated tab inherits the key, so a lock says which tab has the game. After a reload, the
// page before may hold it a moment longer.
async function claim(wanted) {
  if (await lock(wanted)) return true;
  await new Promise((resolve) => setTimeout(resolve, LOCK_WAIT));
  return lock(wanted);
}

function lock(name) {
  return new Promise((resolve) => {
    // A key may begin with a hyphen, and a lock's name may not.
    navigator.locks.request(`game ${name}`, { ifAvailable: true }, (granted) => {
      resolve(Boolean(granted));
      return granted && new Promise((done) => (release = done));
    });
  });
}
