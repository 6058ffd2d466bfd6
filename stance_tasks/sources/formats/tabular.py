"""Makes records of any table, through the layout that its columns show and the source's `columns`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from typing import get_args

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.cells import extract, parse_counts, parse_flags
from stance_tasks.sources.formats.ids import LINKS, UNKNOWN, clean_ids, fill_ids
from stance_tasks.sources.formats.layouts import LAYOUTS, PLAIN, Found, Joined, Layout, Place, list_columns
from stance_tasks.sources.formats.quirks import EMBEDDED
from stance_tasks.sources.formats.x_text import REPOST, decode_entities, name_original
from stance_tasks.sources.opening import CutShortError, File
from stance_tasks.sources.records import COUNTS, Chunk, Rejection, make_chunk
from stance_tasks.sources.tables import Rows, column_key, require_columns, stream_table
from stance_tasks.sources.times import find_ambiguous_date, list_date_orders, parse_times, place_times, split_times
from stance_tasks.study.sources import Field, FileSource

_FIELDS: tuple[str, ...] = get_args(Field)
_ALL_FIELDS = [prefix + field for prefix in ("", "original.", "quoted.") for field in _FIELDS] + ["is_repost", "skip"]
_KNOWN_COLUMNS = {
    column for layout in (PLAIN, *LAYOUTS) for column in list_columns((*layout.marks, *layout.fields.values()))
}
_ADVICE = ' Name the right one in the source: `columns = {{ {0} = "…" }}`, or `--column {0}=…` for `stance init`.'


def read(file: File, source: FileSource, study_zone: str) -> Iterator[Chunk]:
    reader = None
    for rows in stream_table(file, _KNOWN_COLUMNS.union(*source.columns.values())):
        reader = reader or _Reader(file, source, study_zone, rows.header)
        if len(rows.cells) or rows.rejected:
            yield reader.make_chunk(rows)


class _Reader:
    """Holds what the first rows of a file settle for the rest."""

    def __init__(self, file: File, source: FileSource, study_zone: str, header: list[str]) -> None:
        self.file, self.source, self.study_zone = file, source, study_zone
        self.layout = next((it for it in LAYOUTS if {*map(column_key, it.marks)} <= {*header}), PLAIN)
        self.places = _choose_places(file, source, self.layout, header)
        self.platform = source.platform or self.layout.platform
        self.date_order: str | None = source.date_order
        self.names_originals = "repost_of" in self.places and self.layout is not PLAIN
        self.warnings: dict[str, str] = {}
        if not {"author", "handle"} & self.places.keys():
            self.warnings["author"] = "It has no column of authors, so each post counts as one voice."

    def make_chunk(self, rows: Rows) -> Chunk:
        lines = pd.Series(rows.cells.index)
        fields, damaged = clean_ids(self._pick_fields(rows.cells.reset_index(drop=True)))
        if damaged:
            self.warnings.setdefault(
                "ids",
                f"A spreadsheet damaged its ids, as in {damaged}. Posts are told apart by their account, time and "
                "text instead, and links between them are lost. Export the file again to get them back.",
            )
        times = self._read_times(fields["time"])
        fields = fields.assign(line=lines, id=fill_ids(fields, times))
        bad = fields[times.isna() & fields["skip"].isna()]
        rejected = [
            Rejection(line, f'its time "{time[:50]}" is unreadable' if time else "it has no time", f"id {id}: {text}")
            for line, time, id, text in zip(bad["line"], bad["time"].fillna(""), bad["id"], bad["text"], strict=True)
        ]
        own = self._link_reposts(fields[times.notna() & fields["skip"].isna()].assign(seen_at=times))
        context = _list_originals(own, fields[fields["skip"] == EMBEDDED])
        context["time"] = parse_times(context["time"], self._zone, self.date_order)
        own = own[["line", "seen_at", *_FIELDS]].assign(time=own["seen_at"], context=False)
        chunk = make_chunk(
            self._convert(pd.concat([own, context], ignore_index=True)),
            len(fields) + len(rows.rejected),
            rows.rejected + rejected,
            Counter(fields["skip"].dropna()),
        )
        chunk.warnings = list(self.warnings.values())
        return chunk

    @property
    def _zone(self) -> str:
        return self.source.timezone or self.layout.zone or "UTC"

    def _pick_fields(self, cells: pd.DataFrame) -> pd.DataFrame:
        nothing = pd.Series(None, cells.index, "str")
        picked = {field: _pick(cells, place, nothing) for field, place in self.places.items()}
        fields = pd.DataFrame(dict.fromkeys([*_ALL_FIELDS, *self.layout.fields], nothing) | picked)
        return self.layout.mend(fields) if self.layout.mend else fields

    def _read_times(self, texts: pd.Series) -> pd.Series:
        if self.date_order is None and (example := find_ambiguous_date(texts)):
            self.date_order = self._find_date_order(example)
        try:
            known, local = split_times(texts, self._zone, self.date_order)
        except StanceError as error:
            raise StanceError(f"{self.file}: {error}") from None
        clocks = local.dropna()
        if len(clocks) and not texts[clocks.index].str.contains(r":|\dT\d|[AaPp][Mm]|^\d{5}\.\d").any():
            # A date alone names a day of the study, in whatever zone that is.
            return place_times(known, local, self.study_zone)
        if len(clocks) and not self.source.timezone and self.layout.zone != "UTC":
            taken = f"UTC−5, which the tool behind {self.layout.name} writes" if self.layout.zone else "UTC"
            self.warnings["zone"] = (
                f"Its times name no zone and are taken as {taken}. For another, set `timezone` under [[sources]]."
            )
        return place_times(known, local, self._zone)

    def _find_date_order(self, example: str) -> str:
        orders = set[str]()
        with suppress(CutShortError):
            for rows in stream_table(self.file, {*list_columns(tuple(self.places.values()))}):
                orders |= list_date_orders(self._pick_fields(rows.cells.reset_index(drop=True))["time"])
        if len(orders) != 1:
            cause = "some dates start with the day and some with the month" if orders else "no date settles the order"
            raise StanceError(
                f'{self.file}: "{example}" may start with the day or the month, and {cause}. '
                'Set `date_order = "dmy"` or `"mdy"` under [[sources]], or `--date-order` for `stance init`.'
            )
        return orders.pop()

    def _link_reposts(self, own: pd.DataFrame) -> pd.DataFrame:
        """Find the reposts and their originals. "RT @name:" alone counts only where the file marks none itself."""
        self.names_originals |= own["repost_of"].notna().any()
        cut = extract(own["text"], REPOST)
        guessed = cut["colon"].notna() & (self.platform == "x" and not self.names_originals)
        is_repost = own["repost_of"].notna() | parse_flags(own["is_repost"]).fillna(guessed).astype(bool)
        handle = own["original.handle"].fillna(cut["handle"])
        # Some tools give a repost its original's bare text, which may itself start with "RT @other:".
        copied = cut["text"].where(cut["handle"].str.lower() == handle.str.lower())
        text = own["original.text"].fillna(copied).fillna(own["text"])
        unnamed = is_repost & (own["repost_of"].isna() | (own["repost_of"] == UNKNOWN))
        own.loc[unnamed, "repost_of"] = name_original(handle[unnamed], text[unnamed])
        for link in LINKS[1:]:
            own[link] = own[link].mask(own[link] == UNKNOWN, UNKNOWN + link + own["id"])
        # A repost shows its original's count of reposts.
        shares = own["original.shares"].fillna(own["shares"])
        return own.assign(**{"original.handle": handle, "original.text": text, "original.shares": shares})

    def _convert(self, records: pd.DataFrame) -> pd.DataFrame:
        is_plain = self.layout is PLAIN
        return records.assign(
            platform=self.platform,
            author=records["author"].str.lower(),
            handle=records["handle"].fillna(records["author"]) if is_plain else records["handle"],
            text=decode_entities(records["text"]) if self.platform == "x" else records["text"],
            language=records["language"].str.strip().replace(["NA", "NULL"], None),
            verified=parse_flags(records["verified"]),
            **{name: parse_counts(records[name]) for name in COUNTS},
        )


def _choose_places(file: File, source: FileSource, layout: Layout, header: list[str]) -> dict[str, Place]:
    """Where each field is, of those that the file has."""
    places = {
        field: place
        for field, place in layout.fields.items()
        # JSON may leave a field out of the first rows.
        if layout is not PLAIN
        or field not in ("author", "handle", "time", "text")
        or not {*map(column_key, list_columns(place))}.isdisjoint(header)
    }
    if "author" in source.columns and layout is PLAIN:
        places["handle"] = "handle"
    for field, columns in source.columns.items():
        require_columns(file, header, columns)
        places[field] = Joined(columns, {"text": "\n", "time": " "}.get(field, "+" if field in COUNTS else "_"))
        if not columns:
            del places[field]
    for field in ("time", "text"):
        if {*map(column_key, list_columns(places.get(field, ())))}.isdisjoint(header):
            require_columns(file, header, [field], _ADVICE.format(field))
            raise StanceError(f"{file}: a post needs a {field}, so `columns.{field}` cannot be empty.")
    for column in {*map(column_key, list_columns(tuple(places.values())))}:
        if header.count(column) > 1:
            raise StanceError(f'{file} has two columns called "{column}". Rename the one that is not to be read.')
    return places


def _pick(cells: pd.DataFrame, place: Place, nothing: pd.Series) -> pd.Series:
    if isinstance(place, str):
        return cells.get(column_key(place), nothing)
    if isinstance(place, Found):
        return extract(_pick(cells, place.column, nothing), place.pattern)["it"]
    parts = (_pick(cells, part, nothing) for part in (place.columns if isinstance(place, Joined) else place))
    found = [part for part in parts if part is not nothing] or [nothing]
    if not isinstance(place, Joined):
        return reduce(pd.Series.fillna, found)
    if place.separator == "+":
        return pd.concat(map(parse_counts, found), axis=1).sum(axis=1, min_count=1).astype("Int64").astype("str")
    return reduce(lambda left, right: (left + place.separator + right).fillna(left).fillna(right), found)


def _list_originals(own: pd.DataFrame, embedded: pd.DataFrame) -> pd.DataFrame:
    """The posts that rows repost or quote, from those rows' own columns and from the `embedded` rows."""
    reposts = own[own["repost_of"].notna()]
    quotes = own[own["repost_of"].isna() & own["quote_of"].notna()]
    quotes = quotes[quotes[["quoted.text", "quoted.author", "quoted.handle"]].notna().any(axis=1)]
    originals = pd.concat(
        [
            _view(reposts, "original.", "repost_of").fillna({"language": reposts["language"]}),
            _view(quotes, "quoted.", "quote_of"),
        ],
        ignore_index=True,
    )
    if len(embedded):
        whole = embedded.drop_duplicates("id").set_index("id", drop=False)[list(_FIELDS)].reindex(originals["id"])
        originals = originals.assign(**whole.reset_index(drop=True).fillna(originals))
    return originals.assign(context=True)


def _view(rows: pd.DataFrame, prefix: str, link: str) -> pd.DataFrame:
    fields: Mapping[str, pd.Series] = {field: rows[prefix + field] for field in _FIELDS}
    return rows[["line", "seen_at"]].assign(**fields).assign(id=rows[link])
