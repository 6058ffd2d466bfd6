"""Writes who reposted whom as GEXF. It holds no stance."""

import re
from datetime import date
from pathlib import Path

import networkx as nx
import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.report.exports import replacing
from stance_tasks.store.database import Database
from stance_tasks.store.outputs import load_frame

# Gephi slows to a crawl beyond this, and networkx holds the whole document in memory.
MAX_EDGES = 200_000
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def export_graph(db: Database, study: str, first: date | None, last: date | None, path: Path) -> tuple[int, int]:
    """Returns the edges written and all there are. Past the limit, those between the best-ranked accounts stay."""
    edges, accounts = _load_graph(db, study, first or date.min, last or date.max)
    ranks = accounts["rank"]
    edges["weakest"] = pd.concat([edges[end].map(ranks) for end in ("source", "target")], axis=1).min(axis=1)
    kept = edges.nlargest(MAX_EDGES, "weakest")
    graph = nx.DiGraph()
    for account, facts in accounts[accounts.index.isin([*kept["source"], *kept["target"]])].to_dict("index").items():
        known = {name: _for_xml(value) for name, value in facts.items() if pd.notna(value)}
        graph.add_node(_for_xml(account), **known)
    graph.add_weighted_edges_from(
        (_for_xml(source), _for_xml(target), weight)
        for source, target, weight in zip(kept["source"], kept["target"], kept["weight"], strict=True)
    )
    with replacing(path) as draft:
        nx.write_gexf(graph, draft)
    return len(kept), len(edges)


def _for_xml(value: object) -> object:
    return _NOT_XML.sub(" ", value) if isinstance(value, str) else value


def _load_graph(db: Database, study: str, first: date, last: date) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not db.value("SELECT has_schema_privilege('work', 'USAGE')"):
        raise StanceError("The graph names every account, so an analyst's login cannot export it.")
    edges, accounts = [], []
    days = db.rows(
        "SELECT array_agg(output) AS outputs FROM work.outputs JOIN published.coverage USING (study, day)"
        " WHERE study = %s AND day BETWEEN %s AND %s AND published AND NOT sealed GROUP BY day ORDER BY day",
        [study, first, last],
    )
    if not days:
        raise StanceError("These days have no graph: they are sealed, or were not published.")
    for (outputs,) in days:
        authors = load_frame(db, outputs, "posts", ["post", "account"]).set_axis(["repost_of", "target"], axis=1)
        reposts = load_frame(db, outputs, "reposts", ["account", "repost_of"]).rename(columns={"account": "source"})
        edges.append(reposts.merge(authors, on="repost_of").value_counts(["source", "target"]))
        facts = load_frame(db, outputs, "accounts").merge(load_frame(db, outputs, "account_ranks"), on="account")
        accounts.append(facts.astype({"followers": "Int64", "verified": "boolean"}))
    latest = dict.fromkeys(["platform", "author", "handle", "followers", "verified"], "last")
    nodes = pd.concat(accounts).groupby("account").agg(latest | {"rank": "sum"})
    nodes["label"] = nodes.pop("handle").fillna(nodes.pop("author"))
    return pd.concat(edges).groupby(level=[0, 1]).sum().reset_index(name="weight"), nodes
