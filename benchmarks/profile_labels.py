"""Two real archives with several camps, and a label for each account whose profile names exactly one of them.

The labels come from the patterns below, not from people. The method never reads a profile.
"""

import gzip
import json
import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

OTHER = "other"
_DISOWNS = r"\banti|hate|\bex\b|former|never|stop|\bnot?\b|\bout\b"


class Contest(NamedTuple):
    """`rivals` has each topic's keywords and seeds, and `patterns` what a profile of each camp says."""

    files: str
    start: str
    end: str
    rivals: dict[str, tuple[list[str], list[str]]]
    patterns: dict[str, str]

    def describe(self, name: str, data: Path) -> str:
        """The study file."""
        topics = "".join(
            f"[topics.{topic}]\nkeywords = {json.dumps(keywords)}\nfavor = {json.dumps(seeds)}\n"
            for topic, (keywords, seeds) in self.rivals.items()
        )
        source = f'[[sources]]\nkind = "files"\npath = {json.dumps(str(data.resolve() / self.files))}\n'
        return f'name = "{name}"\nstart = {self.start}\nend = {self.end}\n{topics}{source}'

    def label(self, data: Path) -> pd.Series:
        """By account id, a topic or `OTHER`."""
        labels = {}
        for file in sorted(data.glob(self.files)):
            for line in gzip.decompress(file.read_bytes()).splitlines():
                user = json.loads(line)["user"]
                profile = (user["description"] or "").lower()
                camps = [camp for camp, pattern in self.patterns.items() if re.search(pattern, profile)]
                if len(camps) == 1 and not re.search(_DISOWNS, profile):
                    labels[user["id_str"]] = camps[0]
        return pd.Series(labels)


_UK = Contest(
    "nltk-twitter-samples/tweets.*",
    "2015-04-30",
    "2015-04-30",
    {
        "cameron": (
            ["cameron", "tory", "tories"],
            ["@David_Cameron", "@Conservatives", "@CCHQPress", "#voteconservative"],
        ),
        "miliband": (["miliband", "labour"], ["@Ed_Miliband", "@UKLabour", "#votelabour"]),
        "sturgeon": (["sturgeon", "snp"], ["@NicolaSturgeon", "@theSNP", "#votesnp"]),
        "farage": (["farage", "ukip"], ["@Nigel_Farage", "@UKIP", "#voteukip"]),
    },
    {
        "cameron": r"conservative|\btory\b",
        "miliband": "labour",
        "sturgeon": r"\bsnp\b|the45|indyref|pro.?indy|voted yes|yes voter|independen\w+ (for )?scot",
        "farage": "ukip",
    },
)
# The archive was not collected for these two, and their seeds are hardly used in it.
_MINOR_RIVALS = {
    "clegg": (["clegg", "libdem", "libdems", "lib dems"], ["@nick_clegg", "@LibDems", "#votelibdem"]),
    "bennett": (["bennett", "green party", "greens"], ["@natalieben", "@TheGreenParty", "#votegreen"]),
}
_MINOR_PATTERNS = {
    "clegg": "lib ?dem|liberal democrat",
    "bennett": r"green ?party|\bgreens\b|votegreen|green (member|voter|cand|coun)",
}
CONTESTS = {
    "uk2015": _UK,
    "uk2015_six": _UK._replace(rivals=_UK.rivals | _MINOR_RIVALS, patterns=_UK.patterns | _MINOR_PATTERNS),
    "primaries2016": Contest(
        "us2016-primaries-raw-json/*.gz",
        "2016-02-21",
        "2016-02-24",
        {
            "clinton": (["hillary", "clinton"], ["#imwithher", "@HillaryClinton"]),
            "sanders": (["bernie", "sanders"], ["#feelthebern", "@BernieSanders"]),
        },
        {
            "clinton": "hillary|imwithher|clinton|hrc",
            "sanders": "bernie|sanders|thebern",
            OTHER: r"conservative|trump|tcot|\bcruz|#2a|\bnra\b|patriot",
        },
    ),
}
