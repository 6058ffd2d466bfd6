"""A made-up debate on a dam, in which each side has a slogan and words of its own."""

import random

from stance_tasks.study import Topic

DAM = Topic(keywords=["dam"], favor=["#BuildIt"], against=["#SaveTheRiver"])
DAM_SECTION = '[topics.dam]\nkeywords = ["dam"]\nfavor = ["#BuildIt"]\nagainst = ["#SaveTheRiver"]'
SLOGANS = {1: "#BuildIt", -1: "#SaveTheRiver"}
WORDS = {
    1: ["jobs", "turbines", "megawatts", "irrigation", "wages", "factories"],
    -1: ["salmon", "otters", "wetlands", "herons", "meadows", "villages"],
    0: ["agenda", "minutes", "schedule", "venue", "tickets", "parking"],
}
FILLER = [
    first + second
    for first in ("bar", "col", "fen", "mor", "tal", "wen")
    for second in ("by", "ton", "wick", "ham", "ford")
]


def write_debate(side, count, slogan=True, coined="", seed=0):
    """Posts of one side, or of neither (0)."""
    lots = random.Random(f"{side} {slogan} {coined} {seed}")
    ending = f"{SLOGANS[side] if slogan and side else ''} {coined}"
    return [
        f"The dam {' '.join(lots.sample(WORDS[side], 3) + lots.sample(FILLER, 5))} {ending}".strip()
        for _ in range(count)
    ]
