// Asking the server, and saying what went wrong.

import { $, fill, prose, reveal } from "./parts.js";
import { language, word } from "./words.js";

export class Refusal extends Error {
  constructor(reason, status) {
    super("refused");
    Object.assign(this, { reason, isGone: status === 404, isOvertaken: status === 409 });
  }
}

export const ask = (path, query = {}) => request(path, query);

export function tell(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, {}, { method: "POST", headers, body: JSON.stringify(body) });
}

async function request(path, query, sending) {
  const response = await fetch(`api/${path}?${new URLSearchParams({ language, ...query })}`, sending);
  if ([400, 404, 409].includes(response.status)) throw new Refusal((await response.json()).detail, response.status);
  if (!response.ok) throw new Error(`${path}: status ${response.status}`);
  return response.json();
}

// In the uppermost dialog, if one is open. What the page was waiting for will not come.
export function complain(error) {
  if (["preparing", "loading"].includes(document.body.dataset.state)) fill($("prompt"));
  const place = [...document.querySelectorAll("dialog[open] .refusal")].at(-1) ?? $("refusal");
  reveal(place, prose(error instanceof Refusal ? error.reason : word("unreachable")));
  if (!(error instanceof Refusal)) console.error(error);
}

export function clearComplaints() {
  for (const each of document.querySelectorAll(".refusal")) reveal(each);
}
