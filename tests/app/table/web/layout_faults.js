// Run in the page: shows a hint or a review's row, a note and a refusal, and lists all that is then cut off or too small.
async ({ language, note, refusal, leastText, patience, row }) => {
  const $ = (id) => document.getElementById(id);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const frame = () => new Promise(requestAnimationFrame);

  // A new size or language makes the page ask the server again.
  if (window.asking === undefined) {
    const ask = fetch;
    window.asking = 0;
    window.fetch = async (...asked) => {
      asking++;
      const answer = await ask(...asked);
      await answer.clone().text();
      asking--;
      return answer;
    };
  }
  async function settle() {
    const isBusy = () => asking || !document.body.dataset.turn || all(".busy").length;
    const deadline = Date.now() + 1000 * patience;
    for (let calm = 0; calm < 2; calm = isBusy() ? 0 : calm + 1) {
      if (Date.now() > deadline) throw new Error(`the page does not settle: ${document.body.innerText}`);
      await (calm ? frame() : new Promise((resolve) => setTimeout(resolve, 30)));
    }
  }

  await settle();
  if (document.documentElement.lang !== language) $("language").click();
  await settle();
  if ($("hint") && $("advice").hidden) {
    $("hint").click();
    await settle();
  }
  if (row) {
    const [button] = all(`#costs [data-id="${row}"]`);
    button.scrollIntoView();
    button.click();
  }
  const [{ reveal }, { Refusal, complain }] = await Promise.all([import("/parts.js"), import("/requests.js")]);
  if ($("notes").hidden) reveal($("notes"), note);
  complain(new Refusal(refusal));
  for (let frames = 0; frames < 3; frames++) await frame();

  const faults = [];
  const fault = (element, what) => faults.push(`${element.outerHTML.slice(0, 70)} ${what}`);
  function checkInside(selector, holder) {
    const room = holder.getBoundingClientRect();
    for (const element of all(selector).filter((each) => !each.closest("[hidden]"))) {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const beyond = Math.max(
        Math.max(room.left, 0) - left,
        Math.max(room.top, 0) - top,
        right - Math.min(room.right, innerWidth),
        bottom - Math.min(room.bottom, innerHeight),
      );
      const uppermost = document.elementFromPoint(left + 3, (top + bottom) / 2);
      if (right === left) fault(element, "is not drawn");
      else if (beyond > 1) fault(element, `is cut off by ${Math.round(beyond)} px`);
      else if (!(element.closest(".row, .board") ?? element).contains(uppermost)) fault(element, "is covered");
    }
  }
  const tools = document.body.dataset.mode === "play" ? "#tools" : "#stepper";
  checkInside("#felt .card:not(.back), #felt .plate, .board rect", $("felt"));
  checkInside(`#hand .card, #offers button, #bids button, ${tools} button`, document.body);
  checkInside("#refusal", $("words"));
  for (const text of all("#felt .card b, #hand .card b, .board text")) {
    const size = parseFloat(text.getAttribute("font-size") ?? getComputedStyle(text).fontSize);
    const drawn = text.getScreenCTM ? size * boardScale(text.ownerSVGElement) : size;
    const isPip = /^[♦♠★]$/.test(text.textContent);
    if (drawn < leastText && !isPip) fault(text, `is ${drawn.toFixed(1)} px high`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  const cards = all("#felt .card:not(.back), #hand .card").length;
  return { faults: faults.slice(0, 3), cards, hasHint: all("#advice .option").length > 0 };

  function boardScale(svg) {
    const [room, own] = [svg.getBoundingClientRect(), svg.viewBox.baseVal];
    return Math.min(room.width / own.width, room.height / own.height);
  }
}
