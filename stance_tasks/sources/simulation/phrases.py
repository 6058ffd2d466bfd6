"""What the simulated accounts write: plain opinion, but also sarcasm, news, typos and chatter."""

from random import Random

PARTIES = ("maple", "cedar")
_NAMES = ("{Party}", "the {Party} party", "{Party}", "#{Party}", "team {Party}")
_ISSUES = (
    "housing", "rail fares", "schools", "the budget", "clinics", "farm prices", "pensions", "the harbor", "taxes",
    "clean water", "wages", "rents", "the new bridge", "energy bills", "libraries", "child care",
)  # fmt: skip
_PRAISE = (
    "{name} has a great plan for {issue}", "so proud of {name} today", "love what {name} said about {issue}",
    "{name} gives me real hope on {issue}", "brilliant answer from {name} on {issue}", "happy to be voting for {name}",
    "thank you {name} for standing up for {issue}", "{name} is the best choice for {issue}",
    "cannot wait to see {name} win", "honestly not bad at all from {name} on {issue}",
)  # fmt: skip
_BLAME = (
    "{name} lied about {issue} again", "{name} would be a disaster for {issue}", "sick of {name} and their excuses",
    "terrible answer from {name} on {issue}", "i do not trust {name} with {issue}",
    "shame on {name} for ruining {issue}",
    "{name} has no clue about {issue}", "the worst idea yet from {name}", "{name} failed us on {issue}",
)  # fmt: skip
_SARCASM = (
    "oh great, another wonderful promise from {name}", "sure, {name} will magically fix {issue}, good luck with that",
    "thanks a lot {name}, just what {issue} needed",
)  # fmt: skip
_NEWS = (
    "{name} speaks on {issue} at {hour} pm", "{name} publishes its paper on {issue}",
    "live: {name} takes questions about {issue}", "{name} visits district {hour} to discuss {issue}",
)  # fmt: skip
_CHATTER = (
    "polls open at {hour} in my district",
    "what a long week of talk about {issue}",
    "is the debate on at {hour}?",
)
_OPENINGS = ("", "", "", "well, ", "look, ", "ok so ", "just saying: ", "tonight: ", "once again ")
_ENDINGS = ("", "", ".", ".", "!", "!!", " ...", " #election", " #debate")


def _fill(random: Random, templates: tuple[str, ...], party: int) -> str:
    name = random.choice(_NAMES).format(Party=PARTIES[party].title())
    sentence = random.choice(templates).format(name=name, issue=random.choice(_ISSUES), hour=random.randint(1, 11))
    if random.random() < 0.15:
        typo = random.randrange(len(sentence))
        sentence = sentence[:typo] + sentence[typo + 1 :]
    return random.choice(_OPENINGS) + sentence + random.choice(_ENDINGS)


def write_post(random: Random, side: int | None) -> str:
    """A post by a supporter of party number `side`, or by an account that has no side."""
    any_party = random.randrange(2)
    if side is None:
        return _fill(random, random.choices((_NEWS, _CHATTER, _BLAME), (7, 2, 1))[0], any_party)
    own, rival = PARTIES[side].title(), PARTIES[1 - side].title()
    kinds = [
        (_PRAISE, side),
        (_BLAME, 1 - side),
        (_SARCASM, 1 - side),
        (_BLAME, side),
        (_NEWS, any_party),
        (_CHATTER, side),
    ]
    text = _fill(random, *random.choices(kinds, (33, 33, 9, 4, 15, 6))[0])
    if random.random() < 0.07:
        text += " " + _fill(random, _BLAME, 1 - side)
    slogans = ("", f" #Vote{own}", f" #Never{rival}", f" #Vote{rival}")
    return text + random.choices(slogans, (82, 11, 6, 1))[0]
