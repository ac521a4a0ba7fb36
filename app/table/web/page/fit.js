// Keeps every card in play in sight, in whatever room the style sheets give the felt.

import { $ } from "./parts.js";

const SCALES = [0.9, 0.8, 0.7, 0.6, 0.5];
const felt = $("felt");
// WebKit may round the two sizes a pixel apart.
const overflows = () => Math.max(felt.scrollHeight - felt.clientHeight, felt.scrollWidth - felt.clientWidth) > 1;

// The card backs and the plates give way first, and then the words. Only then do the cards shrink.
export function fitFelt() {
  felt.className = "";
  felt.style.setProperty("--scale", 1);
  for (const look of ["tight", "crowded"]) if (overflows()) felt.classList.add(look);
  for (const scale of SCALES) if (overflows()) felt.style.setProperty("--scale", scale);
}

// Not at once, since an observer may not resize what it observes.
new ResizeObserver(() => requestAnimationFrame(fitFelt)).observe(felt, { box: "border-box" });

// A new refusal or hint is at the top of the words, and must not arrive out of sight.
const arrivals = new MutationObserver((changes) => {
  if (changes.some((change) => change.addedNodes.length)) $("words").scrollTop = 0;
});
for (const id of ["refusal", "advice"]) arrivals.observe($(id), { childList: true });
