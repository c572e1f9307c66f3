"""Runs on each kind of MySQL server, since each has its own way to bound a lost session."""

import threading

from harness import ApiError, eventually, refused, unique_url


def test_writer_that_is_cut_off_before_its_commit_does_not_keep_its_locks(make_cluster):
    cluster = make_cluster(writers=2, redirects=0, start=False)
    lost, healthy = cluster.writers
    proxy = cluster.proxy_mysql(lost)
    cluster.start()
    link = healthy.api().shorten(unique_url())

    # The proxy's thread holds the COMMIT, so the server never sees the connection close.
    over = threading.Event()
    proxy.on_request = lambda data: data.endswith(b"COMMIT") and over.wait()
    try:
        with refused("unavailable"):
            lost.api().edit(link, title="lost")
        edited = eventually(lambda: healthy.api().edit(link, title="kept"), ignoring=[ApiError])
        assert edited.title == "kept"
    finally:
        over.set()
