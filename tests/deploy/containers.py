"""Runs the commands that a chart or a Compose file describes, as processes on loopback."""

import contextlib
import re
from urllib.parse import urlsplit

from harness import BROWSER, Api, MariaDB, Process, eventually, program, request, unique_url
from harness.transports import call_json


class Containers:
    """Each host and port of the description, such as ("idgen", 7070), gets a free local port.

    With `aliases`, which maps a Service's name and port to one of those, only they can be called.
    """

    def __init__(self, directory, endpoints, aliases=None):
        self._directory = directory
        self._stack = contextlib.ExitStack()
        holder = self._stack.enter_context(contextlib.closing(Process("ports", directory)))
        self.ports = {endpoint: holder.take_port() for endpoint in endpoints}
        self._known = (
            {n: self.ports[real] for n, real in aliases.items()} if aliases else self.ports
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _localise(self, host, text):
        """Raises KeyError for an address that the description does not provide."""
        text = re.sub(r"0\.0\.0\.0:(\d+)", lambda m: self._local(self.ports, host, m[1]), text)
        remote = r"(?<=[@/=])([a-z][a-z0-9.-]*):(\d+)(?=/|$)"
        return re.sub(remote, lambda m: self._local(self._known, m[1], m[2]), text)

    @staticmethod
    def _local(ports, host, port):
        return f"127.0.0.1:{ports[host, int(port)]}"

    def start(self, host, command, env):
        arguments = [self._localise(host, argument) for argument in command[1:]]
        env = {name: self._localise(host, value) for name, value in env.items()}
        process = Process(host, self._directory, [program(command[0]), *arguments], env=env)
        return self._stack.enter_context(process)

    def start_redis(self, host, command):
        local = ["--bind", "127.0.0.1", "--port", self.ports[host, 6379], "--dir", self._directory]
        self._stack.enter_context(Process(host, self._directory, [*command, *local]))

    def start_mariadb(self, host, arguments, env):
        """Does with the variables what MariaDB's image does, before anyone can connect."""
        server = self._stack.enter_context(contextlib.closing(MariaDB(self._directory)))
        server.port = self.ports[host, 3306]
        server.options.update(argument[2:].split("=") for argument in arguments)
        database, account = env["MARIADB_DATABASE"], env["MARIADB_USER"]
        script = server.options["init_file"] = self._directory / "init.sql"
        script.write_text(
            f"CREATE DATABASE {database};\n"
            f"GRANT ALL ON {database}.* TO {account} IDENTIFIED BY '{env['MARIADB_PASSWORD']}';\n"
        )
        server.start()

    def get(self, host, port, path):
        return request(self.ports[host, port], "GET", path, BROWSER)

    def check_round_trip(self, writer, redirect, admin_key):
        """Returns the link, once it has been made, followed and counted."""
        api, url = Api(call_json, self.ports[writer], admin_key, 30), unique_url()
        eventually(lambda: self.get(*writer, "/readyz").status == 200, ignoring=(OSError,))
        eventually(lambda: self.get(*redirect, "/readyz").status == 200, ignoring=(OSError,))
        link = api.shorten(url)
        assert self.get(*redirect, urlsplit(link.short_url).path).location == url
        eventually(lambda: api.get(link).clicks == 1)
        return link
