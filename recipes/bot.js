// A bot for any of the games: paizhuo arena banzipao "exec:node bot.js" random
const readline = require("node:readline");

// It sheds as many cards as it can, passes only if it must, and never plays alone.
function worth(move) {
  if (move === "solo" || move === "counter") return -1;
  return move === "pass" ? 0 : move.split(" ").length;
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  let answer;
  try {
    const { legal } = JSON.parse(line); // also position, hand and complete
    answer = { move: legal.reduce((best, move) => (worth(move) > worth(best) ? move : best)) };
  } catch (error) {
    answer = { error: String(error) };
  }
  console.log(JSON.stringify(answer)); // one line for each request, and nothing else
});
