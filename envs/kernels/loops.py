"""The compiled loops over rows, written once and closed over each game's kernels."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .arrays import borrowed, clear
from .chance import fork
from .compiling import compile_apart, compile_loop, inlined, kernel
from .row import Row, Rows, allows, count_legal, nth_legal, record_dtype, write_mask


@kernel
def no_match(s: Row) -> None:
    """For games that are only played a deal at a time."""


@kernel
def no_history(s: Row, *_: Any) -> int:
    return 0


class Kernels(NamedTuple):
    """A game's rules, each a kernel over one row `s`."""

    shuffle: Callable[[Row, int], None]
    """(s, key): draw a deal into a cleared row."""
    start: Callable[[Row], None]
    """(s): set up the first decision of a drawn or given deal."""
    list_legal: Callable[[Row], None]
    """(s): `allow` each legal action of the seat to move."""
    apply: Callable[[Row, int], None]
    """(s, action): make a legal action; at the end set `over` and `returns`."""
    observe: Callable[[Row, int, Row], None]
    """(s, seat, observation): fill in what the seat knows."""
    reveal: Callable[[Row, Row], None]
    """(s, hidden): fill in the hidden cards, with seats counted from its field `anchor`."""
    resample: Callable[[Row, int, int], None]
    """(s, seat, key): draw again all that the seat does not know."""
    settle_match: Callable[[Row], None] = no_match
    """(s): carry a finished deal into `s.episode`; at the end set its `over` and `returns`."""


PROGRESS = record_dtype([("number", "i8"), ("steps", "i8")])
"""For a row of a batch: which of the stream's episodes it is playing, and for how many steps."""


class Loops:
    """One game's loops. They take arrays, since a lone record is slow to pass from Python.

    Where `logs` and `counts` are None, a loop is compiled without them and keeps no history.
    """

    def __init__(
        self,
        name: str,
        action_count: int,
        kernels: Kernels,
        note: Callable[..., int] = no_history,
        recall: Callable[..., int] = no_history,
    ) -> None:
        shuffle, start, list_legal, apply, observe, reveal, resample, settle_match = kernels

        @kernel
        def refresh(s: Row) -> None:
            for word in range(len(s.legal)):
                s.legal[word] = 0
            if not s.over:
                list_legal(s)

        @kernel
        def deal(s: Row) -> None:
            shuffle(s, fork(s.episode.key, s.episode.deals))
            start(s)
            refresh(s)

        @kernel
        def begin_episode(rows: Rows, i: int, blank: np.ndarray, key: int) -> None:
            """The rows take turns with the blanks, each of which holds a set of rules."""
            rows[i] = blank[i % len(blank)]
            rows[i].episode.key = key
            deal(rows[i])

        @kernel
        def continue_match(rows: Rows, i: int, blank: np.ndarray) -> None:
            own = i % len(blank)
            cleared = blank[own : own + 1].copy()
            cleared[0].episode = rows[i].episode
            rows[i] = cleared[0]
            deal(rows[i])

        @kernel
        def settle(s: Row) -> None:
            episode = s.episode
            episode.deals += 1
            if episode.max_deals == 0:
                episode.over = True
                for seat in range(len(s.returns)):
                    episode.returns[seat] = s.returns[seat]
                return
            settle_match(s)
            if not episode.over and episode.deals == episode.max_deals:
                episode.over = episode.truncated = True

        @inlined
        def make(s: Row, action: int, logs: Rows, counts: Any, i: int) -> None:
            if logs is None:
                apply(s, action)
            else:
                counts[i] = note(s, action, logs[i], counts[i])
            refresh(s)

        @inlined
        def clear_log(counts: Any, i: int) -> None:
            if counts is not None:
                counts[i] = 0

        @inlined
        def act(s: Row, action: int, logs: Rows, counts: Any, i: int) -> None:
            make(s, action, logs, counts, i)
            if s.over:
                settle(s)

        @inlined
        def show(s: Row, k: int, views: Rows, masks: np.ndarray) -> None:
            """Clearing the view here keeps the work in the thread, and the view in its cache."""
            clear(views, k)
            observe(s, s.seat, views[k])
            write_mask(s, borrowed(masks)[k], action_count)

        @kernel
        def act_on(s: Row, action: int, skip_forced: bool, logs: Rows, counts: Any, i: int) -> None:
            """Within one deal: make the action, and then perhaps those that leave no choice."""
            while True:
                make(s, action, logs, counts, i)
                if not skip_forced or count_legal(s) != 1:
                    return
                action = nth_legal(s, 0)

        @inlined
        def act_until_choice(s: Row, action: int) -> None:
            act_on(s, action, True, None, None, 0)

        def imagine(
            rows: Rows,
            logs: Rows,
            counts: Any,
            chosen: np.ndarray,
            actions: np.ndarray,
            skip_forced: bool,
        ) -> None:
            for k, i in enumerate(chosen):
                act_on(rows[i], actions[k], skip_forced, logs, counts, i)

        def begin(rows: Rows, blank: np.ndarray, key: int, numbers: np.ndarray) -> None:
            for i in range(len(rows)):
                begin_episode(rows, i, blank, fork(key, numbers[i]))

        def next_deal(rows: Rows, blank: np.ndarray) -> None:
            continue_match(rows, 0, blank)

        def start_given(rows: Rows) -> None:
            start(rows[0])
            refresh(rows[0])

        def relist(rows: Rows) -> None:
            """List the only row's legal actions again, after its cards were changed."""
            refresh(rows[0])

        def step(rows: Rows, action: int) -> bool:
            """Make the action in the only row if it is legal, and say whether it was."""
            if not allows(rows[0], action):
                return False
            act(rows[0], action, None, None, 0)
            return True

        def note_one(rows: Rows, action: int, logs: Rows, counts: np.ndarray) -> None:
            counts[0] = note(rows[0], action, logs[0], counts[0])

        def replay(
            rows: Rows,
            logs: Rows,
            counts: np.ndarray,
            actions: np.ndarray,
            steps: np.ndarray,
            blank: np.ndarray,
        ) -> int:
            """Make each row's legal actions. Gives how many of the last row's are whole moves."""
            whole = 0
            for i in range(len(rows)):
                for step in range(steps[i]):
                    logged = counts[i]
                    act(rows[i], actions[i, step] + 0, logs, counts, i)  # + 0 widens to int64
                    whole = step + 1 if counts[i] > logged else whole
                    if rows[i].over:
                        continue_match(rows, i, blank)
                        clear_log(counts, i)
            return whole

        def remember(
            rows: Rows,
            logs: Rows,
            counts: Any,
            chosen: np.ndarray,
            seats: np.ndarray,
            events: Rows,
            lengths: np.ndarray,
            start: int,
            stop: int,
        ) -> None:
            """Write one seat's history of each chosen row."""
            logs, events = borrowed(logs), borrowed(events)
            for k in range(start, stop):
                i = chosen[k]
                clear(events, k)
                lengths[k] = recall(rows[i], seats[k], logs[i], counts[i], events[k])

        @inlined
        def keep_log(logs: Rows, counts: Any, i: int, size: int) -> None:
            """The second half of a batch's logs is for the episodes that ended last."""
            if logs is not None:
                counts[size + i] = counts[i]
                for place in range(counts[i]):
                    logs[size + i, place] = logs[i, place]

        def advance(
            rows: Rows,
            progress: Rows,
            taken: np.ndarray,
            finals: np.ndarray,
            logs: Rows,
            counts: Any,
            chosen: np.ndarray,
            actions: np.ndarray,
            seats: np.ndarray,
            views: Rows,
            masks: np.ndarray,
            rewards: np.ndarray,
            done: np.ndarray,
            truncated: np.ndarray,
            blank: np.ndarray,
            key: int,
            stride: int,
            skip_forced: bool,
            start: int,
            stop: int,
        ) -> None:
            """Act in a stretch of the chosen rows, deal again where that ends one, and `look`."""
            rows, blank = borrowed(rows), borrowed(blank)
            logs, counts = borrowed(logs), borrowed(counts)
            views, masks = borrowed(views), borrowed(masks)
            for k in range(start, stop):
                i = chosen[k]
                s, place, action = rows[i], progress[i], actions[k]
                while True:
                    taken[i, place.steps] = action
                    place.steps += 1
                    act(s, action, logs, counts, i)
                    if s.episode.over:
                        # A second ending in one step is an episode without a single choice.
                        if not done[k]:
                            done[k], truncated[k], finals[i] = True, s.episode.truncated, rows[i]
                            keep_log(logs, counts, i, len(rows))
                            for seat in range(len(s.returns)):
                                rewards[k, seat] = s.episode.returns[seat]
                        place.number, place.steps = place.number + stride, 0
                        begin_episode(rows, i, blank, fork(key, place.number))
                        clear_log(counts, i)
                    elif s.over:
                        continue_match(rows, i, blank)
                        clear_log(counts, i)
                    if not skip_forced or count_legal(s) > 1:
                        break
                    action = nth_legal(s, 0)
                seats[k] = s.seat
                show(s, k, views, masks)

        def look(
            rows: Rows,
            chosen: np.ndarray,
            seats: np.ndarray,
            views: Rows,
            masks: np.ndarray,
        ) -> None:
            """Write each chosen row's seat to move, and that seat's observation and mask."""
            views, masks = borrowed(views), borrowed(masks)
            for k, i in enumerate(chosen):
                seats[k] = rows[i].seat
                show(rows[i], k, views, masks)

        def look_from(rows: Rows, seats: np.ndarray, views: np.ndarray) -> None:
            for i in range(len(rows)):
                observe(rows[i], seats[i], views[i])

        def uncover(
            rows: Rows, chosen: np.ndarray, hidden: np.ndarray, start: int, stop: int
        ) -> None:
            for k in range(start, stop):
                reveal(rows[chosen[k]], hidden[k])

        def redraw(rows: Rows, seat: int, key: int) -> None:
            for i in range(len(rows)):
                s = rows[i]
                s.episode.key = fork(key, 2 * i)
                resample(s, seat, fork(key, 2 * i + 1))
                refresh(s)

        def first_refused(
            rows: Rows, chosen: np.ndarray, actions: np.ndarray, start: int, stop: int
        ) -> int:
            """The place of the first action that is illegal in its row, or -1."""
            for k in range(start, stop):
                if not allows(rows[chosen[k]], actions[k]):
                    return k
            return -1

        def sample(
            rows: Rows, uniform: np.ndarray, actions: np.ndarray, start: int, stop: int
        ) -> None:
            for i in range(start, stop):
                actions[i] = nth_legal(rows[i], int(uniform[i] * count_legal(rows[i])))

        for large in (deal, refresh, apply, observe):
            compile_apart(large, name)
        # For loops elsewhere that play games out.
        self.show, self.act_until_choice = show, act_until_choice
        self.refresh, self.make = refresh, make
        self.imagine = compile_loop(imagine, name)
        self.begin = compile_loop(begin, name)
        self.next_deal = compile_loop(next_deal, name)
        self.start_given = compile_loop(start_given, name)
        self.relist = compile_loop(relist, name)
        self.step = compile_loop(step, name)
        self.note = compile_loop(note_one, name)
        self.replay = compile_loop(replay, name)
        self.remember = compile_loop(remember, name)
        self.advance = compile_loop(advance, name)
        self.look = compile_loop(look, name)
        self.look_from = compile_loop(look_from, name)
        self.uncover = compile_loop(uncover, name)
        self.redraw = compile_loop(redraw, name)
        self.first_refused = compile_loop(first_refused, name)
        self.sample = compile_loop(sample, name)
