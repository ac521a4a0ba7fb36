"""Banzipao's row, phases and actions."""

from ...kernels.row import row_dtype
from .options import RULEBOOK
from .patterns import CARDS, HAND_SIZE, PATTERNS, RANK_NAMES

SEATS = 4
DEALER_CARD = 4 * RANK_NAMES.index("7")
NO_CARD = -1

PHASES = ("claim", "solo", "counter", "call", "play")
CLAIMING, SOLOING, COUNTERING, CALLING, PLAYING = range(len(PHASES))

MODES = ("undecided", "1v3", "1v1", "2v2")
UNDECIDED, ONE_V_THREE, ONE_V_ONE, TWO_V_TWO = range(len(MODES))

PASS, CLAIM, SOLO, COUNTER = range(4)
CALL = 4  # plus a card
PLAY = CALL + CARDS  # plus a pattern, played without the called card
PLAY_CALLED = PLAY + PATTERNS  # plus a pattern, played with it
ACTIONS = PLAY_CALLED + PATTERNS

# Choosing teams, then every card played alone and passed by the three others.
MAX_STEPS = SEATS + 1 + SEATS * HAND_SIZE * SEATS


ROW = row_dtype(
    seats=SEATS,
    actions=ACTIONS,
    options=RULEBOOK.options,
    fields=[
        ("hands", "i8", (SEATS,)),
        ("played", "i8", (SEATS,)),
        ("dealer", "i8"),
        ("mode", "i8"),
        ("declined", "i8"),  # the seats that passed up a solo, as bits
        ("soloist", "i8"),
        ("called", "i8"),
        ("partner", "i8"),  # secret until the called card is played
        ("in_play", "i8"),  # as bits: all seats but a 1v1's onlookers
        ("standing", "i8"),  # the pattern to beat
        ("standing_cards", "i8"),
        ("owner", "i8"),  # of the standing play
        ("passed", "i8"),  # since the standing play, as bits
        ("trick_size", "i8"),
        ("captured", "i8", (SEATS,)),
        ("bonus", "i8", (SEATS,)),
        ("place", "i8", (SEATS,)),  # 1 for the first seat out; 0 while it has cards
        ("first_out", "i8"),
        ("seats_out", "i8"),
        ("named", "i8"),  # the exact cards of the coming play, if it was given in notation
        ("let_pass", "i1", (SEATS, 3)),  # see the observation's field
    ],
)
