"""A small instruction-tuned model plays the smallest game. It needs `pip install transformers`."""

import itertools
import operator
import time
from pathlib import Path
from typing import Annotated

import torch
import typer
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from paizhuo import agents, arena

LONGEST_ANSWER = 12
"""Tokens: enough for the longest move."""


class Chat:
    """Answers greedily. What a prompt shares with the last one, such as the rules, is read once."""

    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self.cache, self.read, self.calls = DynamicCache(), [], 0

    def __call__(self, messages: list[dict[str, str]]) -> str:
        prompt = self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        tokens = prompt["input_ids"][0].tolist()
        alike = map(operator.eq, self.read, tokens[:-1])
        shared = sum(itertools.takewhile(bool, alike))
        if stale := len(self.read) - shared:
            self.cache.crop(-stale)
        settings = {"max_new_tokens": LONGEST_ANSWER, "do_sample": False}
        (whole,) = self.model.generate(**prompt, past_key_values=self.cache, **settings).tolist()
        self.read, self.calls = whole[:-1], self.calls + 1
        answer = self.tokenizer.decode(whole[len(tokens) :], skip_special_tokens=True)
        print(f"{len(tokens)} tokens, try {len(messages) // 2}: {answer!r}", flush=True)
        return answer


def main(
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    deals: int = 2,
    journal: Annotated[Path | None, typer.Option(help="As for paizhuo arena.")] = None,
) -> None:
    torch.set_num_threads(1)
    chat, start = Chat(model), time.process_time()
    player = agents.LanguageModel(chat, retries=1, name=model, games_at_once=1)
    result = arena.compare("gelin", player, "random", deals, rules="mini", journal=journal)
    print(f"{result}; {chat.calls} calls in {time.process_time() - start:.0f} CPU seconds")


if __name__ == "__main__":
    typer.run(main)
