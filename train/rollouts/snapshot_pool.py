"""A network's earlier weights, to play against."""

from collections.abc import Callable, Mapping

from torch import Tensor

from ...agents.neural.network import Network
from ...agents.weights.files import under


class SnapshotPool:
    """Copies of a network as it was. A checkpoint holds them, so resuming needs no other file."""

    def __init__(self, name: str, network: Network, wanted: Callable[[int], range]) -> None:
        """`wanted(updates)` are the updates whose weights it holds by then."""
        self._name, self._network, self._wanted = name, network, wanted
        self._members: dict[int, dict[str, Tensor]] = {}

    @property
    def members(self) -> list[dict[str, Tensor]]:
        """Earliest first."""
        return [*self._members.values()]

    def take(self, updates: int) -> None:
        wanted = self._wanted(updates)
        self._members = {at: each for at, each in self._members.items() if at in wanted}
        if updates in wanted:
            now = self._network.tensors()
            self._members[updates] = {name: each.to("cpu", copy=True) for name, each in now.items()}

    def state(self) -> dict[str, Tensor]:
        return {
            f"{self._name}.{at}.{name}": tensor
            for at, member in self._members.items()
            for name, tensor in member.items()
        }

    def restore(self, state: Mapping[str, Tensor], last_taken: int) -> None:
        """The stored members count by their order, whatever their numbers."""
        stored = under(f"{self._name}.", state)
        numbers = sorted({int(name.partition(".")[0]) for name in stored})
        pairs = zip(self._wanted(last_taken), numbers, strict=False)
        self._members = {at: under(f"{number}.", stored) for at, number in pairs}
