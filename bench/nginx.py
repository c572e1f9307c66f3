"""The reference for redirects: one nginx worker with a static map, tuned and with no log."""

import shutil
from pathlib import Path
from typing import Mapping

from harness import Process, request

from .traffic import ON_SERVER_CPU

# One process, so that its CPU time is all of nginx's. Its 302 has the headers that Segue's has.
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 4096; }}
http {{
    access_log off;
    server_tokens off;
    keepalive_requests 1000000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    map_hash_max_size 1048576;
    map_hash_bucket_size 128;
    map $uri $target {{
{entries}
    }}
    server {{
        listen 127.0.0.1:{port} backlog=4096 deferred;
        location / {{
            if ($target = "") {{ return 404; }}
            add_header Cache-Control "private, no-store";
            return 302 $target;
        }}
    }}
}}
"""


class Nginx(Process):
    def __init__(self, directory: Path, targets: Mapping[str, str]) -> None:
        """`targets` is by path. nginx's map ignores case, so no two may differ only in that."""
        super().__init__("nginx", directory)
        self.port = self.take_port()
        self.wrapper = ON_SERVER_CPU
        entries = "\n".join(f'        {path} "{target}";' for path, target in targets.items())
        (directory / "nginx.conf").write_text(CONFIG.format(entries=entries, port=self.port))

    def command(self) -> list[object]:
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        return [program, "-p", self.directory, "-c", "nginx.conf", "-e", "stderr"]

    def is_ready(self) -> bool:
        return request(self.port, "GET", "/").status == 404
