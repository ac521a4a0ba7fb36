// The page's own words. What the games say arrives already translated.

const WORDS = {
  otherLanguage: ["中文", "English"],
  newGame: ["New game", "新牌局"],
  game: ["Game", "游戏"],
  rules: ["Rules", "规则"],
  agent: ["Against", "对手"],
  yourSeat: ["Your seat", "你的座位"],
  match: ["A whole match", "整场比赛"],
  sitDown: ["Sit down", "入座"],
  pace: ["Pace", "速度"],
  slow: ["slow", "慢"],
  normal: ["normal", "中"],
  instant: ["instant", "即时"],
  download: ["Download record", "下载牌谱"],
  hint: ["Hint", "提示"],
  nextDeal: ["Next deal", "下一局"],
  moves: ["Moves", "着法"],
  lastTrick: ["last trick", "上一轮"],
  you: ["you", "你"],
  seat: ["seat {}", "{}号位"],
  inHand: ["{} in hand", "手牌 {} 张"],
  thinking: ["seat {} is thinking…", "{}号位思考中…"],
  toMove: ["seat {} to move", "轮到{}号位"],
  preparing: ["Shuffling. A game's first deal can take a minute.", "正在洗牌。首次运行可能需要一分钟。"],
  pickFirst: ["Choose from your hand first.", "请先选牌。"],
  unreachable: ["The table does not answer. Is it still running?", "牌桌没有响应，它还在运行吗？"],
  wouldPlay: ["{} would play", "{} 会这样打"],
  wouldHavePlayed: ["{} would have played", "{} 当时会这样打"],
  back: ["Back", "后退"],
  forward: ["Next", "前进"],
  nextMark: ["Next mark", "下一标记"],
  view: ["View", "视角"],
  allCards: ["all cards up", "全部明牌"],
  deal: ["Deal", "局"],
  banzipao: ["Banzipao 板子炮", "板子炮"],
  shengji: ["Shengji 升级", "升级"],
  gelin: ["Green Poker 格林扑克", "格林扑克"],
  house: ["house", "家规"],
  standard: ["standard", "标准"],
  mini: ["mini", "迷你"],
  RJ: ["big joker", "大王"],
  BJ: ["small joker", "小王"],
  R: ["R", "红"],
  B: ["B", "黑"],
};

const asked = new URLSearchParams(location.search).get("language");
const preferred = sessionStorage.getItem("language") ?? asked ?? navigator.language;
export let language = preferred.startsWith("zh") ? "zh" : "en";

export function word(key, filling = "") {
  const text = Object.hasOwn(WORDS, key) ? WORDS[key][language === "zh" ? 1 : 0] : key;
  return text.split("{}").join(filling);
}

export function labelPage() {
  document.documentElement.lang = language;
  for (const each of document.querySelectorAll("[data-word]")) {
    each.textContent = word(each.dataset.word);
  }
}

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  sessionStorage.setItem("language", language);
  labelPage();
}
