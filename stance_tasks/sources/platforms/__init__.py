"""The collectors. A new one is a subclass of `Platform`, a section in `study/platforms.py` and a line here."""

from stance_tasks.sources.platforms.bluesky import Bluesky
from stance_tasks.sources.platforms.facebook import Facebook
from stance_tasks.sources.platforms.mastodon import Mastodon
from stance_tasks.sources.platforms.platform import Platform
from stance_tasks.sources.platforms.x import X

PLATFORMS: dict[str, type[Platform]] = {"x": X, "facebook": Facebook, "bluesky": Bluesky, "mastodon": Mastodon}
