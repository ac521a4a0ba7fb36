"""The page's help: a game's aim, controls, legend and rules, its presets and its opponents."""

from typing import Any

from ....envs import get_game
from ....envs.errors import checked_language
from ....envs.messages import in_context, message
from ....envs.text.prompt import preset_lines, rules_in_a_minute, rules_in_force
from ....envs.text.scene_text import labelled
from ..opponents import agent_line, agent_word, built_in_agents
from ..review.costs import WORLDS
from .labels import WORDS
from .rich_text import prose

CONTROLS = (
    message("A second click puts a lifted card back. A dimmed card is in no legal move."),
    message("With a keyboard, Tab and the arrows move, and Space or Enter presses."),
)
LEGEND = (
    message(
        "A percentage is how likely the agent's policy is to make that whole move. "
        "It is not a chance of winning."
    ),
    message("In a review, ★ marks a move that the agent would not have made."),
    message(
        "A marked move's cost is how much more the agent's move scores, on average, in {count} "
        "deals that agree with all that the seat had seen, when best plays them out. "
        "A negative cost favours the move made.",
        count=WORLDS,
    ),
    message("“95%” gives the range that luck leaves open. If it includes 0, nothing is proved."),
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
    checked_language(language)
    return {
        "sections": [
            {
                "heading": prose(heading, language),
                "lines": [prose(each, language) for each in lines],
            }
            for heading, lines in sections.items()
            if lines
        ]
    }
