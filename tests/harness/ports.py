"""Loopback ports that stay ours, even while the server on one is restarting."""

import random
import socket
from pathlib import Path

LOWEST = 10000
_random = random.SystemRandom()
_claims = {}


def _first_ephemeral_port():
    return int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])


def _claim(port):
    """Other test runs see the claim as an abstract socket, which vanishes with this process."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0segue-test-port-{port}")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
    except OSError:
        claim.close()
        return False
    _claims[port] = claim
    return True


def free_port():
    """Below the ephemeral range if there is room, so that no outgoing connection takes it."""
    limit = max(_first_ephemeral_port(), LOWEST + 5000)
    while True:
        port = _random.randrange(LOWEST, limit)
        if _claim(port):
            return port


def release_port(port):
    _claims.pop(port).close()
