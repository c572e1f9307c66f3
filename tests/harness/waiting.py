"""Waiting for conditions, and checking deadlines in a way that load cannot upset."""

import time
from concurrent.futures import ThreadPoolExecutor

PATIENCE = 30


def eventually(condition, timeout=PATIENCE, ignoring=()):
    """Polls until `condition()` is truthy, and returns that. A failed assert means "not yet"."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while True:
        last_try = time.monotonic() > deadline
        try:
            result = condition()
        except (AssertionError, *ignoring):
            if last_try:
                raise
        else:
            if result:
                return result
            assert not last_try, f"still {result!r} after {timeout} s"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)


def holds_within(seconds, condition, since=None):
    """Checks a promise such as "within 1 s": a try that starts later than that must succeed.

    How long a try takes does not count, so a busy machine does not fail it. `since` is the
    time.monotonic() of the acknowledgement, and is now by default.
    """
    deadline = (time.monotonic() if since is None else since) + seconds
    while True:
        overdue = time.monotonic() > deadline
        result = condition()
        if result:
            return result
        assert not overdue, f"still {result!r} on a try that began after {seconds} s"
        time.sleep(0.02)


def in_parallel(function, items, threads=16):
    """`map` on threads."""
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
