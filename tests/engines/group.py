"""What the set-ups of several servers share."""

import contextlib

from harness import in_parallel


class Group:
    """Servers that start and close together. A subclass fills `members` and may add to `start`."""

    def __init__(self):
        self.members = []
        self.settings = {}

    def add(self, server):
        self.members.append(server)
        return server

    def start(self):
        in_parallel(lambda server: server.start(), self.members)
        return self

    def close(self):
        with contextlib.ExitStack() as closes:
            for server in self.members:
                closes.callback(server.close)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()


def address_list(servers):
    return ",".join(f"127.0.0.1:{server.port}" for server in servers)
