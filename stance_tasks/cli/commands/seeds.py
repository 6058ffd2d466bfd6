"""`stance seeds`."""

import json
import re
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from stance_tasks.cli.options import AsJson, FirstDay, LastDay, StudyFile
from stance_tasks.cli.output import print_json, print_table

if TYPE_CHECKING:
    from stance_tasks.opinion.suggesting import Community

app = typer.Typer()


@app.command(rich_help_panel="Studies")
def seeds(study_file: StudyFile, first: FirstDay = None, last: LastDay = None, as_json: AsJson = False) -> None:
    """Show the repost communities of a study that has run, and suggest seeds to paste into it."""
    from stance_tasks.cli.summary import print_seeds
    from stance_tasks.opinion.backing import guess_sides
    from stance_tasks.pipeline.inquiries.seeding import find_camps
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    with open_database() as db:
        ties, communities, hashtags = find_camps(db, study, first, last)
        guessed = guess_sides(study, {it.number: it.backing for it in communities if it.seeds})
        slogans = {it.number: it.seeds for it in communities}
        if as_json:
            suggested = {topic: {side: slogans[it] for side, it in sides.items()} for topic, sides in guessed.items()}
            described = {"tied_by": ties, "communities": list(map(asdict, communities)), "hashtags": hashtags}
            print_json(described | {"suggested": suggested})
            return
        print_seeds(db, study)
    for community in communities:
        _print_community(community, ties)
    if hashtags:
        print("\nMost used, by accounts: " + ", ".join(f"{tag} {users:,}" for tag, users in hashtags.items()))
    if ties == "hashtags" and guessed:
        print("\nThere are few reposts, and shared hashtags often mark a theme, not a camp. If so, take each side's")
        print("slogans from the most used instead of the lines below.")
    if not guessed:
        print("\nThese days show no two camps with hashtags or accounts of their own. Try more days, or list each")
        print('side\'s slogans and leaders under its topic: favor = ["#slogan", "@leader"], against = [...].')
        return
    print(f"\n# Paste under each topic in {study_file.name}, then use `stance run` again.")
    print("# The sides are a guess, from tone and from whom each community reposts. Read the posts above, swap")
    print("# the lines if need be, and drop any seed that is not plainly one side's.")
    for topic, sides in guessed.items():
        print(f"\n# [topics.{topic if re.fullmatch(r'[A-Za-z0-9_-]+', topic) else _quote(topic)}]")
        for side, number in sides.items():
            print(f"{side} = {_quote(slogans[number])}  # community {number}")
    if left := [topic for topic in study.topics if topic not in guessed]:
        print(f"\n# No community stands out for {_quote(left)}. List their slogans and own accounts yourself.")


def _quote(value: object) -> str:
    """JSON's strings and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False)


def _print_community(community: "Community", ties: str) -> None:
    rows = [
        ("tone", [f"{topic} {tone:+.2f}" for topic, tone in community.tone.items()]),
        ("hashtags", community.hashtags),
        ("words", community.words),
        ("accounts", community.top_accounts),
        *(("post", text[:280]) for text in community.posts),
        ("seeds", _quote(community.seeds) if community.seeds else None),
    ]
    header = [f"Community {community.number}", f"{community.accounts:,} accounts, tied by {ties}"]
    print()
    print_table(header, (row for row in rows if row[1]))
