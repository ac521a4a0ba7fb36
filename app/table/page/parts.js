// Elements, cards and requests. All text goes in as text, never as markup.

import { language, word } from "./words.js";

export const $ = (id) => document.getElementById(id);

// make("p.note.pale", "text", child): a false or empty child is left out.
export function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

// Hides the element if there is nothing to put in it.
export function reveal(element, ...children) {
  element.hidden = !fill(element, ...children).hasChildNodes();
}

export function card(face, tag = "span") {
  if (!face) return make("span.card.back");
  const element = make(`${tag}.card`, make("b", face.index), face.sign && make("i", face.sign));
  element.classList.toggle("red", face.red);
  element.classList.toggle("marked", face.marked);
  element.classList.toggle("number", !face.sign);
  element.dataset.name = face.name;
  return element;
}

export function row(faces) {
  const isFaceDown = faces.length && !faces[0];
  return make(isFaceDown ? "div.row.backs" : "div.row", faces.map((face) => card(face)));
}

// Text, or a list of texts and the cards between them.
export function prose(parts) {
  const inked = ({ card, red }) => make(red ? "span.ink.red" : "span.ink", card);
  return [parts].flat().map((part) => (part.card ? inked(part) : part));
}

export class Refusal extends Error {
  constructor(reason) {
    super("refused");
    this.reason = reason;
  }
}

export async function ask(path, body, query = {}) {
  const sending = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}?${new URLSearchParams({ language, ...query })}`, sending);
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.detail);
  return answer;
}

export function complain(error) {
  reveal($("refusal"), prose(error instanceof Refusal ? error.reason : word("unreachable")));
  if (!(error instanceof Refusal)) console.error(error);
}
