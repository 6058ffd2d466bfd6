"""The tabular formats, each a map from the fields of a record to its columns.

A field names one column, or a tuple of them of which the first filled one counts, or `Joined` or `Found` ones.
`original.…` describes the post that a row reposts and `quoted.…` the one it quotes, as far as the row tells.
`is_repost` says whether a row is a repost, where a format has no id for the original.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from stance_tasks.sources.formats import quirks


@dataclass(frozen=True)
class Joined:
    columns: tuple[str, ...]
    separator: str = "\n"


@dataclass(frozen=True)
class Found:
    """The part of a cell that the group `it` of a pattern matches."""

    column: str
    pattern: str


Place = str | Joined | Found | tuple["Place", ...]


@dataclass(frozen=True)
class Layout:
    """A file has this layout if it has all the `marks`. `zone` is that of its tool's times, if it is known."""

    name: str
    marks: tuple[str, ...]
    fields: Mapping[str, Place]
    platform: str = "x"
    zone: str | None = None
    mend: Callable[[pd.DataFrame], pd.DataFrame] | None = None


def list_columns(place: Place) -> Iterator[str]:
    if isinstance(place, tuple):
        for part in place:
            yield from list_columns(part)
    else:
        yield from [place] if isinstance(place, str) else place.columns if isinstance(place, Joined) else [place.column]


def _map(prefix: str = "", column_prefix: str = "", /, **fields: Place) -> dict[str, Place]:
    def move(place: Place) -> Place:
        return tuple(column_prefix + column for column in list_columns(place)) if column_prefix else place

    return {prefix + field: move(place) for field, place in fields.items()}


# fmt: off
PLAIN = Layout("a plain table", (), _map(
    id=("tweet_id", "post_id", "status_id", "id_str", "id"),
    author=("author_id", "user_id", "author.id", "user.id", "author"),
    handle=("handle", "username", "screen_name", "user_screen_name", "author.username", "user.username",
            "user.screen_name", "author", "user", "user_name"),
    time=("time", "created_at", "created_time", "timestamp", "datetime", "tweet_created", "created", "date"),
    day="date",
    text=("text", "full_text", "tweet_text", "tweet", "message", "content", "body"),
    language=("language", "lang"), url="url", repost_of="repost_of", quote_of="quote_of",
    reply_to=("reply_to", "in_reply_to_status_id"),
    likes=("likes", "like_count", "favorite_count", "fav_count"), shares=("shares", "retweet_count", "repost_count"),
    comments=("comments", "reply_count"), followers=("followers", "followers_count", "user_followers"),
    verified=("verified", "user_verified"),
), mend=quirks.join_day_and_clock)

_SNSCRAPE: dict[str, Place] = _map(
    id="id", time="date", text=("rawContent", "content"), author="user.id", handle="user.username",
    followers="user.followersCount", verified="user.verified", language="lang", quote_of="quotedTweet.id",
    reply_to="inReplyToTweetId", likes="likeCount", shares="retweetCount", comments="replyCount",
)
_MINET: dict[str, Place] = _map(
    time="timestamp_utc", text="text", author="user_id", handle="user_screen_name", followers="user_followers",
    verified="user_verified", language="lang", repost_of="retweeted_id", quote_of="quoted_id", reply_to="to_tweetid",
    likes="like_count", shares="retweet_count", comments="reply_count", collected_via="collected_via",
) | _map(
    "original.", author="retweeted_user_id", handle="retweeted_user", time="retweeted_timestamp_utc",
) | _map(
    "quoted.", author="quoted_user_id", handle="quoted_user", time="quoted_timestamp_utc",
)
_RTWEET_EMBEDDED: dict[str, Place] = _map(
    time="created_at", text="text", author="user_id", handle="screen_name", followers="followers_count",
    verified="verified", likes="favorite_count", shares="retweet_count",
)

LAYOUTS = (
    Layout("twarc-csv", ("id", "conversation_id", "author.username"), _map(
        id="id", time="created_at", text="text", author=("author_id", "author.id"), handle="author.username",
        followers="author.public_metrics.followers_count", verified="author.verified", language="lang",
        repost_of="referenced_tweets.retweeted.id", quote_of="referenced_tweets.quoted.id",
        reply_to="referenced_tweets.replied_to.id", likes="public_metrics.like_count",
        shares="public_metrics.retweet_count", comments="public_metrics.reply_count",
    ) | _map(
        "original.", author="retweeted_user_id", handle="retweeted_username", likes="public_metrics.like_count",
        comments="public_metrics.reply_count", quote_of="referenced_tweets.quoted.id",
    ) | _map("quoted.", author="quoted_user_id", handle="quoted_username"), mend=quirks.restore_line_breaks),

    Layout("snscrape", ("id", "date", "renderedContent", "user.username"),
           _SNSCRAPE | {"repost_of": "retweetedTweet.id", "kind": "_type"}
           | _map("original.", "retweetedTweet.", **_SNSCRAPE) | _map("quoted.", "quotedTweet.", **_SNSCRAPE),
           mend=quirks.skip_tombstones),

    Layout("DMI-TCAT", ("id", "from_user_name", "created_at"), _map(
        id="id", time=("time", "created_at"), text="text", author="from_user_id", handle="from_user_name",
        followers="from_user_followercount", verified="from_user_verified", language="lang",
        quote_of="quoted_status_id", reply_to="in_reply_to_status_id", likes="favorite_count", shares="retweet_count",
    ), zone="UTC"),

    Layout("rtweet", ("status_id", "screen_name", "is_retweet"), _RTWEET_EMBEDDED | _map(
        id="status_id", language="lang", is_repost="is_retweet", repost_of="retweet_status_id",
        quote_of="quoted_status_id", reply_to=("reply_to_status_id", "in_reply_to_status_status_id"),
        comments="reply_count",
    ) | _map("original.", "retweet_", **_RTWEET_EMBEDDED) | _map("quoted.", "quoted_", **_RTWEET_EMBEDDED),
        zone="UTC", mend=quirks.undo_r),

    Layout("twitteR", ("screenName", "created", "isRetweet"), _map(
        id="id", time="created", text="text", handle="screenName", is_repost="isRetweet", reply_to="replyToSID",
        likes="favoriteCount", shares="retweetCount",
    ), zone="UTC", mend=quirks.undo_r),

    Layout("4CAT", ("thread_id", "body", "is_retweet"), _map(
        id="id", time=("unix_timestamp", "timestamp"), text="body", author="author_id", handle="author",
        followers="author_followers", language="language_guess", is_repost="is_retweet", quote_of="quote_tweet_id",
        is_quote="is_quote_tweet", is_reply="is_reply", reply_to="thread_id", likes="like_count",
        shares="retweet_count", comments="reply_count",
    ) | {"original.handle": "retweeted_user", "quoted.handle": "quoted_user"}, zone="UTC", mend=quirks.link_by_flags),

    Layout("minet", ("timestamp_utc", "user_screen_name"), _MINET | {"id": "id"}, mend=quirks.undo_twitwi),
    Layout("minet", ("_source.timestamp_utc", "_source.user_screen_name"),
           _map("", "_source.", **_MINET) | {"id": "_id"}, mend=quirks.undo_twitwi),

    Layout("minet", ("uri", "user_did", "timestamp_utc"), _map(
        id="uri", time="timestamp_utc", indexed="indexed_at_utc", text=("original_text", "text"),
        author="user_did", handle="user_handle",
        language=Found("user_langs", r"^(?P<it>[^|]+)"), url="url", reply_to="to_post_uri",
        quote_of=Found("quoted_uri", r"(?P<it>.*/app\.bsky\.feed\.post/.*)"), likes="like_count",
        shares="repost_count", comments="reply_count", collected_via="collected_via",
    ) | _map(
        "quoted.", author="quoted_user_did", handle="quoted_user_handle", time="quoted_timestamp_utc",
    ) | _map(
        "repost.", author="repost_by_user_did", handle="repost_by_user_handle", time="repost_timestamp_utc",
    ), "bluesky", mend=quirks.undo_twitwi_on_bluesky),

    Layout("CrowdTangle", ("URL", "Message", "Shares", "Post Created"), _CROWDTANGLE := _map(
        id=(Found("URL", r"fbid=(?P<it>\w+)"), Found("URL", r"/(?P<it>[^/?#]+)/?(?:[?#].*)?$")),
        time=("Post Created", "Created"), text=Joined(("Link Text", "Message", "Image Text")),
        author=(Found("URL", r"facebook\.com/(?:groups/)?(?P<it>\d+)/"), "Facebook Id"),
        handle=("User Name", "Page Name", "Group Name"), followers="Followers at Posting", url="URL",
        likes=Joined(("Likes", "Love", "Wow", "Haha", "Sad", "Angry", "Care"), "+"), shares="Shares",
        comments="Comments",
    ), "facebook"),
    Layout("CrowdTangle", ("URL", "Message", "Shares", "Created", "Facebook Id"), _CROWDTANGLE, "facebook"),

    Layout("Meta Content Library", ("id", "creation_time", "post_owner.id"), _map(
        id="id", time="creation_time", text=Joined(("link_attachment.name", "text")), author="post_owner.id",
        handle=("post_owner.username", "post_owner.name"), language="lang", url="mcl_url", quote_of="shared_post_id",
        likes=("statistics.reaction_count", "statistics.like_count"), shares="statistics.share_count",
        comments="statistics.comment_count",
    ), "facebook", zone="UTC", mend=quirks.tell_shares_from_quotes),

    # Max Woolf's facebook-page-post-scraper takes five hours off UTC all year.
    Layout("Facebook statuses", ("status_id", "status_message", "status_published"), _map(
        id="status_id", time="status_published", text=Joined(("link_name", "status_message")),
        author=Found("status_id", r"^(?P<it>\d+)_"), url="permalink_url", likes=("num_reactions", "num_likes"),
        shares="num_shares", comments="num_comments",
    ), "facebook", zone="Etc/GMT+5", mend=quirks.drop_album_names),
)
# fmt: on
