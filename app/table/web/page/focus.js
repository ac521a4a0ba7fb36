// Keeps the keyboard's place when what had the focus is drawn again, or goes away for a while.

import { $ } from "./parts.js";

let wanted;

export function keepingFocus(draw) {
  const before = document.activeElement;
  if (before.dataset.id) wanted = before.dataset.id;
  draw();
  const isLost = before.dataset.id && document.activeElement !== before;
  if (isLost || before === $("status") || before === $("result")) nextHolder().focus({ preventScroll: true });
}

// At a deal's end it is the result, so that one more key press does not deal again.
function nextHolder() {
  if (document.body.dataset.state === "over") return $("result");
  const usable = [...document.querySelectorAll("main [data-id]:not(:disabled)")];
  const same = usable.find((each) => each.dataset.id === wanted);
  const isMine = document.body.dataset.state === "mine";
  const first = isMine ? usable.find((each) => each.closest("#offers, #own")) : null;
  return same ?? first ?? $("status");
}
