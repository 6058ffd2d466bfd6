"""Made-up platforms on loopback, which behave as their documentation says."""

import hashlib
import hmac
import json
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from tests.collectors import specs
from tests.support import GOOD

TOKEN, APP_SECRET, LOGIN = "s3cret-T0KEN", "s3cret-app-key", "collector.example.org"
MIDNIGHT = datetime(2024, 3, 4, tzinfo=UTC)
PRAISE = "#maple " + GOOD.format("maple")


@dataclass
class Said:
    """A post. Each platform derives its ids from `number` and `author`."""

    number: int
    author: str
    time: datetime
    text: str
    likes: int = 0
    reposters: list = field(default_factory=list)
    quotes: "Said | None" = None
    comments: list = field(default_factory=list)
    earlier_versions: list = field(default_factory=list)


def chatter(count, day=0, first=1000, text=PRAISE):
    """Posts by as many accounts, spread evenly over a day."""
    times = [MIDNIGHT + timedelta(day, int(86400 * (n + 0.5) / count)) for n in range(count)]
    return [Said(first + n, f"user{first + n}", time, text) for n, time in enumerate(times)]


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes = b""

    def get(self, name, default=None):
        return self.query.get(name, [default])[0]

    def time(self, name):
        return datetime.fromisoformat(self.get(name))


def iso(time):
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def account_number(name):
    return str(int(hashlib.sha256(name.encode()).hexdigest()[:12], 16))


class Server:
    """`interfere(request)` may answer in the platform's place, with (status, body) or (status, body, headers)."""

    def __init__(self, clock):
        self.clock, self.posts, self.requests, self.faults = clock, [], [], []
        self.interfere = lambda request: None
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                address = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = Request(self.command, unquote(address.path), parse_qs(address.query), self.headers, body)
                status, reply, headers = (*server.serve(request), {})[:3]
                data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.send_response(status)
                for name, value in ({"Content-Length": len(data)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_POST = do_PUT = do_GET  # noqa: N815

            def log_message(self, *arguments):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()

    def serve(self, request):
        self.requests.append(request)
        try:
            return self.interfere(request) or self.check(request, self.answer(request))
        except Exception as fault:
            self.faults.append(fault)
            return 418, {}

    def check(self, request, answer):
        return answer

    def asked(self, part):
        return [request for request in self.requests if part in request.path]

    def fail_at(self, part, *answers, after=0):
        """After letting some requests to a path through, give these answers to the next ones."""
        script = [None] * after + list(answers)
        self.interfere = lambda request: script.pop(0) if script and part in request.path else None

    def newest_first(self, start, end, wanted=lambda post: True):
        found = [post for post in self.posts if start <= post.time < end and wanted(post)]
        return sorted(found, key=lambda post: (post.time, post.number), reverse=True)


class XServer(Server):
    def __init__(self, clock):
        super().__init__(clock)
        self.billed, self.jobs, self.withdrawn = Counter(), [], {}

    def check(self, request, answer):
        # The spec at hand has the `tweet` vocabulary, and the storage behind compliance jobs has none.
        if request.path.startswith("/2/") and "post.fields" not in request.query:
            specs.check_x(request, *answer[:2])
        return answer

    def answer(self, request):
        if request.path.startswith("/storage/"):
            return self.storage(request)
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"type": "about:blank", "title": "Unauthorized", "detail": "Unauthorized"}
        if "compliance" in request.path:
            return self.job(request)
        if request.path.endswith("retweeted_by"):
            return self.reposters(request)
        start, end = request.time("start_time"), request.time("end_time")
        assert start < end <= self.clock.now - timedelta(seconds=10)
        assert "all" in request.path or start >= self.clock.now - timedelta(7)
        assert len(request.get("query")) <= (1024 if "all" in request.path else 512)
        terms = re.findall(r'"([^"]+)"', request.get("query"))
        found = self.newest_first(start, end, lambda post: any(term in post.text for term in terms))
        return 200, self.count(found) if "counts" in request.path else self.search(request, found)

    def count(self, found):
        minutes = Counter(post.time.replace(second=0, microsecond=0) for post in found)
        data = [
            {"start": iso(it), "end": iso(it + timedelta(minutes=1)), "tweet_count": n} for it, n in minutes.items()
        ]
        return ({"data": data} if data else {}) | {"meta": {"total_tweet_count": len(found)}}

    def page(self, request, items, token_name):
        start = int(request.get(token_name, "t0")[1:])
        end = start + int(request.get("max_results"))
        token = {"next_token": f"t{end}"} if end < len(items) else {}
        return items[start:end], {"result_count": len(items[start:end])} | token

    def search(self, request, found):
        posts, meta = self.page(request, found, "next_token")
        if not posts:
            return {"meta": meta}
        quoted = [post.quotes for post in posts if post.quotes]
        self.billed.update(post.number for post in posts + quoted)
        includes = {"users": [self.account(name) for name in {post.author for post in posts + quoted}]}
        reply = {
            "data": [self.post(post) for post in posts],
            "includes": includes | ({"tweets": [self.post(post) for post in quoted]} if quoted else {}),
            "meta": meta | {"newest_id": str(posts[0].number), "oldest_id": str(posts[-1].number)},
        }
        if "post.fields" in request.query:
            assert "author_id" not in request.get("post.fields")
            reply = json.loads(json.dumps(reply).replace("retweet_", "repost_").replace("tweet", "post"))
        return reply

    def post(self, post):
        counts = dict.fromkeys(("reply_count", "impression_count", "bookmark_count"), 0)
        return {
            "id": str(post.number),
            "edit_history_tweet_ids": [str(number) for number in (*post.earlier_versions, post.number)],
            "author_id": account_number(post.author),
            "created_at": iso(post.time),
            "text": post.text,
            "lang": "en",
            "public_metrics": counts | {"retweet_count": len(post.reposters), "like_count": post.likes},
        } | ({"referenced_tweets": [{"type": "quoted", "id": str(post.quotes.number)}]} if post.quotes else {})

    def account(self, name):
        counts = dict.fromkeys(("followers_count", "following_count", "tweet_count", "listed_count"), 7)
        return {"id": account_number(name), "name": name, "username": name, "verified": False, "public_metrics": counts}

    def reposters(self, request):
        [post] = [post for post in self.posts if str(post.number) == request.path.split("/")[3]]
        names, meta = self.page(request, post.reposters, "pagination_token")
        self.billed.update((post.number, name) for name in names)
        return 200, {"data": [self.account(name) for name in names], "meta": meta}

    def job(self, request):
        if request.method == "POST":
            self.jobs.append({"type": json.loads(request.body)["type"], "states": ["created", "in_progress"]})
        job, storage = self.jobs[-1], f"{self.url}/storage/{len(self.jobs)}?key={APP_SECRET}"
        times = dict.fromkeys(("created_at", "upload_expires_at", "download_expires_at"), iso(self.clock.now))
        status = job["states"].pop(0) if job["states"] else "complete"
        described = {"id": str(len(self.jobs)), "type": job["type"], "status": status}
        return 200, {"data": described | times | {"upload_url": storage, "download_url": storage}}

    def storage(self, request):
        assert "Authorization" not in request.headers
        job = self.jobs[-1]
        if request.method == "PUT":
            assert request.headers["Content-Type"] == "text/plain"
            job["ids"] = request.body.decode().split()
            return 200, b""
        assert not job["states"]
        listed = [
            {"id": it, "action": "delete", "reason": self.withdrawn[it]} for it in job["ids"] if it in self.withdrawn
        ]
        return 200, "".join(json.dumps(line) + "\n" for line in listed).encode()


class FacebookServer(Server):
    """Pages of other people: comments come without ids and authors."""

    largest_page = 100

    def answer(self, request):
        proof = hmac.new(APP_SECRET.encode(), TOKEN.encode(), "sha256").hexdigest()
        if (request.get("access_token"), request.get("appsecret_proof")) != (TOKEN, proof):
            return self.error(190, f"Malformed access token {request.get('access_token')}")
        assert int(request.get("limit")) <= 100
        if int(request.get("limit")) > self.largest_page:
            return 500, self.error(1, "Please reduce the amount of data you're asking for")[1]
        _, _, node, edge = request.path.split("/")
        if edge == "comments":
            assert request.get("filter") == "stream"
            [post] = [post for post in self.posts if self.id_of(post) == node]
            items = [{"message": it.text, "created_time": self.stamp(it), "like_count": 0} for it in post.comments]
        elif not any(post.author == node for post in self.posts):
            return self.error(100, "Unsupported get request.")
        else:
            start, end = (datetime.fromtimestamp(int(request.get(name)), UTC) for name in ("since", "until"))
            items = [self.post(post) for post in self.newest_first(start, end, lambda post: post.author == node)]
        first = int(request.get("after", "c0")[1:])
        last = first + int(request.get("limit"))
        more = {"next": f"{self.url}{request.path}?access_token={TOKEN}&after=c{last}"} if last < len(items) else {}
        return 200, {"data": items[first:last], "paging": {"cursors": {"after": f"c{last}"}} | more}

    def error(self, code, message="Calls to this api have exceeded the rate limit."):
        return 400, {"error": {"code": code, "type": "OAuthException", "message": message}}

    def id_of(self, post):
        return f"{account_number(post.author)}_{post.number}"

    def stamp(self, post):
        return f"{post.time:%Y-%m-%dT%H:%M:%S%z}"

    def post(self, post):
        return {
            "id": self.id_of(post),
            "message": post.text,
            "created_time": self.stamp(post),
            "from": {"id": account_number(post.author), "name": post.author},
            "reactions": {"data": [], "summary": {"total_count": post.likes}},
            "comments": {"data": [], "summary": {"total_count": len(post.comments)}},
        } | ({"shares": {"count": len(post.reposters)}} if post.reposters else {})


class BlueskyServer(Server):
    cursor_reach = 10_000
    session = 0

    def check(self, request, answer):
        specs.check_bluesky(request, *answer[:2])
        return answer

    def answer(self, request):
        method, bearer = request.path.rpartition(".")[2], request.headers["Authorization"]
        if method == "createSession" and json.loads(request.body) != {"identifier": LOGIN, "password": TOKEN}:
            return 401, {"error": "AuthenticationRequired", "message": "Invalid identifier or password"}
        if method.endswith("Session"):
            assert method == "createSession" or bearer.startswith("Bearer s3cret-refresh")
            self.session += 1
            keys = {"accessJwt": f"s3cret-access{self.session}", "refreshJwt": f"s3cret-refresh{self.session}"}
            return 200, keys | {"handle": LOGIN, "did": "did:plc:collector"}
        if bearer != f"Bearer s3cret-access{self.session}":
            return 400, {"error": "ExpiredToken", "message": "Token has expired"}
        if method == "getPosts":
            return 200, {"posts": [self.post(post) for post in self.posts if self.id_of(post) in request.query["uris"]]}
        if method == "getRepostedBy":
            [post] = [post for post in self.posts if self.id_of(post) == request.get("uri")]
            return 200, {"uri": request.get("uri")} | self.page(request, "repostedBy", post.reposters, self.account)
        term = request.get("q").strip('"')
        found = self.newest_first(request.time("since"), request.time("until"), lambda post: term in post.text)
        return 200, self.page(request, "posts", found[: self.cursor_reach], self.post)

    def page(self, request, name, items, describe):
        start = int(request.get("cursor", 0))
        end = start + int(request.get("limit"))
        return {name: list(map(describe, items[start:end]))} | ({"cursor": str(end)} if end < len(items) else {})

    def id_of(self, post):
        return f"at://{self.account(post.author)['did']}/app.bsky.feed.post/{post.number}"

    def account(self, name):
        return {"did": f"did:plc:{account_number(name)}", "handle": f"{name}.example.org"}

    def post(self, post):
        record = {"$type": "app.bsky.feed.post", "text": post.text, "createdAt": iso(post.time), "langs": ["en"]}
        view = {"uri": self.id_of(post), "cid": "bafyreia", "author": self.account(post.author), "record": record}
        if post.quotes:
            quoted = self.post(post.quotes)
            record["embed"] = {"$type": "app.bsky.embed.record", "record": {"uri": quoted["uri"], "cid": "bafyreia"}}
            quoted |= {"$type": "app.bsky.embed.record#viewRecord", "value": quoted.pop("record")}
            view["embed"] = {"$type": "app.bsky.embed.record#view", "record": quoted}
        return view | {"indexedAt": iso(post.time), "likeCount": post.likes, "repostCount": len(post.reposters)}


class MastodonServer(Server):
    def __init__(self, clock):
        super().__init__(clock)
        self.delays = {}

    def answer(self, request):
        _, _, _, _, *rest = request.path.split("/")
        if "timelines" in request.path:
            assert int(request.get("limit")) <= 40
            tagged = [post for post in self.posts if f"#{rest[1]}" in post.text]
            if not tagged:
                return 404, {"error": "Record not found"}
            older = [post for post in tagged if self.number_of(post) < int(request.get("max_id"))]
            newest = sorted(older, key=self.number_of, reverse=True)[: int(request.get("limit"))]
            return 200, [self.post(post) for post in newest]
        post = next((post for post in self.posts if str(self.number_of(post)) == rest[0]), None)
        if post is None or len(rest) == 1:
            return (200, self.post(post)) if post else (404, {"error": "Record not found"})
        assert int(request.get("limit")) <= 80
        start = int(request.get("max_id", 0))
        end = start + int(request.get("limit"))
        link = {"Link": f'<{self.url}{request.path}?max_id={end}>; rel="next"'} if end < len(post.reposters) else {}
        return 200, [self.account(name) for name in post.reposters[start:end]], link

    def number_of(self, post):
        arrived = post.time + self.delays.get(post.number, timedelta())
        return (int(arrived.timestamp() * 1000) << 16) + post.number % 2**16

    def id_of(self, post):
        return f"https://social.example/users/{post.author}/statuses/{self.number_of(post)}"

    def account(self, name):
        url = f"https://social.example/@{name}"
        return {"id": account_number(name), "username": name, "acct": name, "url": url, "followers_count": 7}

    def post(self, post):
        return {
            "id": str(self.number_of(post)),
            "uri": self.id_of(post),
            "created_at": iso(post.time),
            "visibility": "public",
            "language": "en",
            "content": f"<p>{post.text}</p>",
            "account": self.account(post.author),
            "favourites_count": post.likes,
            "reblogs_count": len(post.reposters),
            "quote": post.quotes and {"state": "accepted", "quoted_status": self.post(post.quotes)},
        }


SERVERS = {"x": XServer, "facebook": FacebookServer, "bluesky": BlueskyServer, "mastodon": MastodonServer}
