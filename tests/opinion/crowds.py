"""Made-up crowds of two camps, each with words and leaders of its own."""

from datetime import UTC, datetime, timedelta
from random import Random

from tests.support import post, run, write_posts, write_study

WORDS = {
    "pro": ["jobs", "growth", "future", "build", "progress", "invest", "modern", "connect"],
    "con": ["noise", "debt", "waste", "trees", "protect", "cost", "quiet", "village"],
    "news": ["council", "meeting", "agenda", "report", "tuesday", "minutes", "session", "item"],
}
FILLER = ["the", "this", "about", "town", "people", "today", "really", "think", "plan", "now", "all", "here"]
SEEDS = 'favor = ["#buildit"]\nagainst = ["#stopit"]'


class Crowd:
    """Accounts are called pro0, con0, news0 and so on. Records are spread over the day at random."""

    def __init__(self, day="2024-03-04"):
        self.day, self.records, self.random = day, [], Random(day)

    def add(self, author, text="", second=None, **more):
        second = self.random.randrange(86_400) if second is None else second
        time = datetime.fromisoformat(self.day).replace(tzinfo=UTC) + timedelta(seconds=second)
        self.records.append(post(f"{self.day}-{len(self.records)}", author, time.isoformat(), text, **more))
        return self.records[-1]

    def speak(self, camp, numbers, tag="", telling=True, topic="bridge", **more):
        for number in numbers:
            words = self.random.sample(WORDS[camp], 4 * telling) + self.random.sample(FILLER, 5)
            self.random.shuffle(words)
            self.add(f"{camp}{number}", " ".join([topic, *words, tag]), **more)
        return self

    def repost(self, camp, numbers, originals, each=1):
        for number in numbers:
            for original in self.random.sample(originals, each):
                self.add(f"{camp}{number}", original["text"], repost_of=original["id"])
        return self

    def lead(self, camp, count=4):
        return [self.add(f"{camp}leader{n}", "bridge") for n in range(count)]


def two_camps(day="2024-03-04", pro=120, con=80):
    """Half of each camp uses its seed."""
    crowd = Crowd(day)
    for camp, size, tag in (("pro", pro, "#BuildIt"), ("con", con, "#StopIt")):
        crowd.speak(camp, range(0, size, 2), tag).speak(camp, range(1, size, 2))
    return crowd


def run_crowds(db, folder, *crowds, seeds=SEEDS, topics=None, settings="", **more):
    write_posts(folder / "posts.csv", [record for crowd in crowds for record in crowd.records])
    topics = topics or f'[topics.bridge]\nkeywords = ["bridge"]\n{seeds}'
    study_file = write_study(folder, settings, end=crowds[-1].day, topics=topics, path="posts.csv", **more)
    assert not run(db, study_file).failed
    return study_file


def mean_sides(db, day="2024-03-04"):
    """By camp: +1 if all its accounts are in favor, −1 if all are against."""
    camps = r"SELECT substring(voter FROM ':(\D+)'), avg(side)::float FROM work.account_days WHERE day = %s GROUP BY 1"
    return dict(db.rows(camps, [day]))
