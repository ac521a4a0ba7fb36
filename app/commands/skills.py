"""`paizhuo skills`."""

from ..common import options
from ..common.output import print_result


def run(
    game: options.GameName,
    agent: options.AgentName,
    deals: options.Deals = 10_000,
    rules: options.RulesText = None,
    seed: options.DealSeed = 0,
    workers: options.Workers = None,
    allow_code: options.AllowCode = False,
    as_json: options.AsJson = False,
) -> None:
    """Measure what each of an agent's skills is worth, by swapping only those decisions."""
    from ... import arena
    from ...arena.stats.text import game_and_rules
    from ...envs import get_game
    from ..common.reports import skills_table

    chosen = options.read_rules(rules)
    skills = arena.skills(game, agent, deals, seed, chosen, progress=True, workers=workers)
    played = {"game": game, "rules": get_game(game).rulebook.resolve(chosen), "agent": agent}
    print_result(
        as_json,
        played | {"deals": deals, "seed": seed, "skills": skills.to_dict("records")},
        f"{game_and_rules(game, chosen)}, {deals:,} duplicate deals, seed {seed}",
        f"What the decisions of {agent} are worth a deal [95% interval]",
        skills_table(skills),
    )
