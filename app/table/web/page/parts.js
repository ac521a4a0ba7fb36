// Elements and cards. All text goes in as text, never as markup.

export const $ = (id) => document.getElementById(id);
export const NARROW = matchMedia("(max-width: 1199px), (max-height: 500px)"); // for a board

// make("p.note.pale", "text", child): a false or empty child is left out.
export function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

// Hides the element if there is nothing to put in it.
export function reveal(element, ...children) {
  element.hidden = !fill(element, ...children).hasChildNodes();
}

// `id` is how `patch` and the focus know it again. A double click's second half does nothing,
// since it might fall on the next turn's button.
export function pressable(element, id, action) {
  element.dataset.id = id;
  element.onclick = (event) => event.detail < 2 && action();
  return element;
}

// As `fill`, but elements that are already there stay, with their focus and any press on them.
export function patch(parent, wanted) {
  const present = new Map([...parent.children].map((each) => [each.dataset.id, each]));
  const children = wanted.filter(Boolean).map((fresh) => updated(present.get(fresh.dataset.id), fresh));
  for (const each of present.values()) if (!children.includes(each)) each.remove();
  children.forEach((each, place) => {
    if (parent.children[place] !== each) parent.insertBefore(each, parent.children[place] ?? null);
  });
}

function updated(old, fresh) {
  if (!old) return fresh;
  if (old.textContent !== fresh.textContent) old.replaceChildren(...fresh.childNodes);
  const { ariaLabel, className, disabled, onclick } = fresh;
  return Object.assign(old, { ariaLabel, className, disabled, onclick });
}

export function card(face, tag = "span") {
  if (!face) return make("span.card.back");
  const sign = face.sign || face.pip;
  const element = make(`${tag}.card`, make("b", face.index), sign && make("i", sign));
  for (const look of ["red", "marked", "fresh"]) element.classList.toggle(look, face[look]);
  element.classList.toggle("number", !face.sign);
  element.classList.toggle("long", face.index.length > 2);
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

export const paragraphs = (lines, kind = "p") => lines.map((line) => make(kind, prose(line)));
