"""What is particular to Facebook, Bluesky and Mastodon, and to their settings."""

from datetime import timedelta

import jsonschema
import pytest

from stance_tasks.errors import StanceError
from stance_tasks.study import load_study
from tests.collectors import specs
from tests.collectors.servers import MIDNIGHT, TOKEN, Request, Said, chatter
from tests.support import TOPICS, run


def test_facebook_comments_count_on_their_own_days(site, clock):
    post = Said(1, "news", MIDNIGHT, "maple news", comments=chatter(150) + chatter(2, day=1))
    it = site("facebook", [post], end="2024-03-05")
    it.collect()
    assert (it.intake(0).records, it.intake(1).records, it.intake(1).state) == (151, 2, None)
    assert {record.reply_to for record in it.records("author IS NULL")} == {it.server.id_of(post)}
    clock.now += timedelta(1)
    run(it.db, it.file)
    assert it.db.rows("SELECT state, posts FROM results.source_coverage ORDER BY day") == [
        ("partial", 151),
        ("partial", 2),
    ]


def test_facebook_says_where_comments_were_cut_or_refused(site):
    posts = [Said(n, "news", MIDNIGHT, "maple", comments=chatter(30)) for n in (1, 2)]
    it = site("facebook", posts, "comments_per_post = 20")
    it.server.fail_at("comments", it.server.error(10, "No permission"))
    it.collect()
    assert it.intake().records == 22
    assert all(word in it.intake().note for word in ("600 ranked posts", "cut at `comments_per_post`", "refused"))


def test_facebook_gets_smaller_pages_when_it_asks_for_them(site):
    it = site("facebook", [Said(n, "news", MIDNIGHT, "maple") for n in range(60)])
    it.server.largest_page = 30
    it.collect()
    assert len(it.records()) == 60


def test_an_unknown_facebook_page_is_named(site):
    with pytest.raises(StanceError, match=r'Page "news": Facebook refused .* Unsupported get request'):
        site("facebook", []).collect()


def test_bluesky_reaches_past_the_end_of_its_cursor(site):
    twins = chatter(130) + chatter(130, first=2000)
    it = site("bluesky", twins)
    it.server.cursor_reach = 125
    it.collect()
    assert (len(it.records()), it.intake().state) == (260, "complete")


def test_bluesky_renews_an_expired_session(site):
    it = site("bluesky", chatter(3))
    it.server.fail_at("searchPosts", (400, {"error": "ExpiredToken"}))
    it.collect()
    assert [len(it.server.asked(name)) for name in ("createSession", "refreshSession")] == [1, 1]
    assert len(it.records()) == 3


@pytest.mark.parametrize("kind", ["bluesky", "mastodon"])
def test_a_reposter_is_the_same_account_as_when_it_posts(site, kind):
    posts = chatter(2)
    posts[0].reposters = [posts[1].author, *(f"fan{n}" for n in range(149))]
    it = site(kind, posts)
    it.collect()
    reposts = it.records("repost_of IS NOT NULL")
    assert (len(reposts), {repost.repost_of for repost in reposts}) == (150, {it.server.id_of(posts[0])})
    assert it.records()[1].author in {repost.author for repost in reposts}


def test_mastodon_finds_a_post_that_arrived_late_and_takes_an_edit(site, clock):
    it = site("mastodon", chatter(24))
    it.server.delays[1023] = timedelta(hours=1)
    it.collect()
    assert len(it.records()) == 24
    it.server.posts[0].text = "#maple"
    clock.now += timedelta(1)
    it.collect()
    assert it.records()[0].text == "#maple"


def test_mastodon_keeps_no_post_of_another_day(site, find_traces):
    it = site("mastodon", chatter(3, day=-1))
    it.collect()
    assert (it.intake().state, it.intake().records, find_traces("wonderful")) == ("complete", 0, set())


def test_a_silent_mastodon_feed_is_not_taken_for_a_quiet_day(site):
    it = site("mastodon", [])
    it.server.interfere = lambda request: (200, [])
    it.collect()
    assert (it.intake().state, "feeds may be off" in it.intake().note) == ("partial", True)


@pytest.mark.parametrize(
    ("answer", "message"),
    [((401, {"error": "Sign in"}), "asks for a token"), ((200, [{"id": "AbC"}]), "other software than Mastodon")],
)
def test_a_mastodon_server_that_cannot_be_read_says_why(site, answer, message):
    it = site("mastodon", [])
    it.server.interfere = lambda request: answer
    with pytest.raises(StanceError, match=message):
        it.collect()


def test_a_token_goes_only_to_the_host_of_its_connection(site, monkeypatch):
    it = site("mastodon", chatter(1), 'connection = "mastodon_default"')
    with monkeypatch.context() as patch:
        patch.setenv("STANCE_MASTODON_DEFAULT_HOST", "social.example")
        with pytest.raises(StanceError, match="sent only to its own host"):
            it.collect()
    assert it.server.requests == []
    it.collect()
    assert it.server.requests[0].headers["Authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('kind = "myspace"', "`kind` must be one of files, x, facebook, bluesky, mastodon"),
        (
            'kind = "Twitter"\ndaily_budgte = 5',
            "`sources.1.daily_budgte` is not a setting. Did you mean `daily_budget`",
        ),
        ('kind = "facebook"', "`sources.1.pages` is missing"),
        ('kind = "facebook"\npages = ["../me"]', "`sources.1.pages.1`"),
        ('kind = "mastodon"\nserver = "https://me:key@social.example"', "a token belongs in the connection"),
    ],
)
def test_a_wrong_source_is_explained(tmp_path, source, message):
    (tmp_path / "a.toml").write_text(f'name = "a"\nstart = 2024-03-04\n{TOPICS}\n[[sources]]\n{source}\n')
    with pytest.raises(StanceError, match=message):
        load_study(tmp_path / "a.toml")


@specs.needs_specs
@pytest.mark.parametrize(
    ("check", "path", "query", "reply"),
    [
        (specs.check_x, "/2/tweets/search/recent", {"query": ["a"], "max_results": ["5"]}, {}),
        (specs.check_x, "/2/tweets/search/recent", {"query": ["a"], "tweet.fields": ["id,colour"]}, {}),
        (specs.check_x, "/2/tweets/search/recent", {"query": ["a"]}, {"data": [{"id": 1}]}),
        (specs.check_bluesky, "/xrpc/app.bsky.feed.searchPosts", {"q": ["a"], "page": ["2"]}, {"posts": []}),
        (specs.check_bluesky, "/xrpc/app.bsky.feed.searchPosts", {"q": ["a"]}, {"posts": [{"uri": "a"}]}),
    ],
)
def test_the_specs_catch_a_wrong_request_or_reply(check, path, query, reply):
    with pytest.raises(jsonschema.ValidationError):
        check(Request("GET", path, query, {}), 200, reply)
