"""Averages and costs as the table writes them, in either language."""

import math

from ...arena import Estimate
from ...envs.messages import layout, message


def write_estimate(estimate: Estimate) -> str:
    """Its mean, and its 95% interval if it has one."""
    if math.isnan(estimate.low):
        return layout("{mean:+.2f}", mean=estimate.mean)
    return message(
        "{mean:+.2f} (95%: {low:+.2f} to {high:+.2f})",
        mean=estimate.mean,
        low=estimate.low,
        high=estimate.high,
    )


def write_cost(cost: Estimate) -> str:
    return message("cost {amount}", amount=write_estimate(cost))
