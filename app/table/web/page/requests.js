// Asking the server, and saying what went wrong.

import { $, prose, reveal } from "./parts.js";
import { language, word } from "./words.js";

export class Refusal extends Error {
  constructor(reason, isGone = false) {
    super("refused");
    Object.assign(this, { reason, isGone });
  }
}

export const ask = (path, query = {}) => request(path, query);

export function tell(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, {}, { method: "POST", headers, body: JSON.stringify(body) });
}

async function request(path, query, sending) {
  const response = await fetch(`api/${path}?${new URLSearchParams({ language, ...query })}`, sending);
  if ([400, 404].includes(response.status)) {
    throw new Refusal((await response.json()).detail, response.status === 404);
  }
  if (!response.ok) throw new Error(`${path}: status ${response.status}`);
  return response.json();
}

// In the uppermost dialog, if one is open.
export function complain(error) {
  const place = [...document.querySelectorAll("dialog[open] .refusal")].at(-1) ?? $("refusal");
  reveal(place, prose(error instanceof Refusal ? error.reason : word("unreachable")));
  if (!(error instanceof Refusal)) console.error(error);
}

export function clearComplaints() {
  for (const each of document.querySelectorAll(".refusal")) reveal(each);
}
