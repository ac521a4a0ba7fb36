"""The page's help: a game's aim, controls, legend and rules, its presets and its opponents."""

from typing import Any

from ....envs import get_game
from ....envs.errors import checked_language
from ....envs.messages import in_context, message
from ....envs.text.prompt import preset_lines, rules_in_a_minute, rules_in_force
from ....envs.text.scene_text import labelled
from ..opponents import agent_line, agent_word, built_in_agents
from .labels import WORDS
from .opinions import of_sections

CONTROLS = (
    message("A second click puts a lifted card back. A dimmed card is in no legal move."),
    message("With a keyboard, Tab and the arrows move, and Space or Enter presses."),
)
LEGEND = (
    message(
        "A hint says what the advised move should bring you over the whole deal, and how much "
        "worse its rivals are. Press one to choose it."
    ),
    message(
        "In a review, ? marks a move that is clearly worse than the agent's, and ! one that is "
        "clearly better. On the table, a blue band is on the move made, and a gold edge on the "
        "agent's. The curve is the result that you could expect after each move."
    ),
    message(
        "The agent sees only what you had seen. It guesses the other cards many times, and plays "
        "each move out in those deals."
    ),
    message(
        "Details has the figures, and where the unseen cards probably lie. A 95% interval is the "
        "range that the luck of those guesses leaves open. “Policy” is how often the agent would "
        "pick the move without playing it out."
    ),
)


def page(game: str, rules: str, match: bool = False, language: str = "en") -> dict[str, Any]:
    played = get_game(game)
    resolved = played.rulebook.resolve(rules)
    presets = preset_lines(played).items()
    own = played.table_help
    sections = {
        message("The aim"): [*own.aim(match)] if own else (),
        message("Making a move"): [*(own.controls(resolved) if own else ()), *CONTROLS],
        message("Reading the table"): [*own.legend(resolved)] if own else (),
        message("The game in a minute"): rules_in_a_minute(played, resolved, match),
        message("The rules in force"): rules_in_force(played, resolved, match),
        message("Presets"): [labelled(WORDS.get(name, name), line) for name, line in presets],
        in_context("help", "Opponents"): [
            labelled(agent_word(name), agent_line(name)) for name in built_in_agents(played)
        ],
        message("Hints and reviews"): LEGEND,
    }
    return {"sections": of_sections(sections, checked_language(language))}
