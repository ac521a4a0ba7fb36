// Keeps every card in play in sight, in whatever room the style sheets give the felt.

import { $ } from "./parts.js";

const SCALES = [1, 0.9, 0.8, 0.7, 0.6, 0.5];
const felt = $("felt");
// WebKit may round the two sizes a pixel apart.
const overflows = () => Math.max(felt.scrollHeight - felt.clientHeight, felt.scrollWidth - felt.clientWidth) > 1;

// The card backs and the plates give way first. Only then do the cards shrink.
export function fitFelt() {
  felt.classList.remove("tight");
  for (const scale of SCALES) {
    felt.style.setProperty("--scale", scale);
    if (overflows()) felt.classList.add("tight");
    if (!overflows()) return;
  }
}

new ResizeObserver(fitFelt).observe(felt, { box: "border-box" });

// A new refusal or hint is at the top of the words, and must not arrive out of sight.
const arrivals = new MutationObserver((changes) => {
  if (changes.some((change) => change.addedNodes.length)) $("words").scrollTop = 0;
});
for (const id of ["refusal", "advice"]) arrivals.observe($(id), { childList: true });
