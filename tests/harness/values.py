"""Test data that no other test on a shared cluster uses, and times as the API spells them."""

import secrets
from datetime import datetime, timezone


def unique(prefix="t"):
    """Fit for an alias, an owner, a tag or a host's label."""
    return f"{prefix}-{secrets.token_hex(6)}"


def unique_url():
    return f"https://example.com/{unique('page')}"


def rfc3339(unix_seconds):
    return datetime.fromtimestamp(unix_seconds, timezone.utc).isoformat().replace("+00:00", "Z")


def parse_time(text):
    """Unix seconds."""
    return datetime.fromisoformat(text).timestamp()
