// The page's own words. What the games say arrives already translated.

const RETRY = 1000;
const WORDS = await fetchWords();

// Without them the page could not even say what has gone wrong, so it keeps asking.
async function fetchWords() {
  try {
    return await (await fetch("api/words")).json();
  } catch (error) {
    console.error(error);
    await new Promise((resolve) => setTimeout(resolve, RETRY));
    return fetchWords();
  }
}

const asked = new URLSearchParams(location.search).get("language");
const preferred = sessionStorage.getItem("language") ?? asked ?? navigator.language;
export let language = preferred.startsWith("zh") ? "zh" : "en";
sessionStorage.setItem("language", language);

export function word(key, filling = "") {
  return WORDS[language][key].split("{}").join(filling);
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
