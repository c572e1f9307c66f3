"""The faults of a run. MySQL, Redis and the services have a lane each, so that faults overlap."""

import contextlib
import random
import time
from typing import NamedTuple

from .history import Fault

SERVICES = [f"{kind}{number}" for kind in ("idgen", "writer", "redirect") for number in (0, 1)]
COMMON = ["kill", "freeze", "restart", "cut_off"]
SERVICE_ACTIONS = [*COMMON, "stall", "drop_commits"]

# Each lane's faults, and the range of the calm between two of them, in seconds.
LANES = [
    ([("mysql", action) for action in [*COMMON, "drop_commits"]], (3, 9)),
    ([("redis", action) for action in [*COMMON, "stall", "flush", "rewind"]], (0.5, 3)),
    ([(name, action) for name in SERVICES for action in SERVICE_ACTIONS], (0.1, 0.8)),
]
# The long one outlasts the services' timeouts.
LENGTHS = [0.1, 0.3, 0.8, 1.5, 2.5, 5.0]


class Step(NamedTuple):
    calm: float
    target: str
    action: str
    length: float


def plan_lane(rng, faults, calm, duration):
    """Deals from a shuffled deck, so no fault comes twice before each has come once."""
    steps, deck = [], []
    while True:
        deck = deck or rng.sample(faults, len(faults))
        step = Step(rng.uniform(*calm), *deck.pop(), rng.choice(LENGTHS))
        duration -= step.calm + step.length
        if duration < 0:
            return steps
        steps.append(step)


def plan(seed, duration):
    rng = random.Random(seed)
    return [plan_lane(rng, faults, calm, duration) for faults, calm in LANES]


class Saboteur:
    """Carries out steps. Make it before the cluster starts: it puts proxies in the way."""

    def __init__(self, cluster, history):
        self.history = history
        self.processes = {service.name: service for service in cluster.services}
        self.proxies = {name: [cluster.proxy_mysql(s)] for name, s in self.processes.items()}
        self.proxies["mysql"] = [proxy for (proxy,) in self.proxies.values()]
        self.proxies["redis"] = [cluster.proxy_redis(*cluster.writers, *cluster.redirects)]
        self.processes.update(mysql=cluster.mysql, redis=cluster.redis)

    @property
    def dropped_replies(self):
        return sum(proxy.dropped_replies for proxy in self.proxies["mysql"])

    def run_lane(self, steps):
        for step in steps:
            time.sleep(step.calm)
            began = time.monotonic()
            with contextlib.ExitStack() as undo:
                getattr(self, step.action)(step.target, undo)
                time.sleep(step.length)
            self.history.faults.append(Fault(step.target, step.action, began, time.monotonic()))

    def kill(self, target, undo):
        self.processes[target].kill()
        undo.callback(self.processes[target].start)

    def restart(self, target, undo):
        undo.enter_context(self.processes[target].down())

    def freeze(self, target, undo):
        undo.enter_context(self.processes[target].frozen())

    def cut_off(self, target, undo):
        """A store from every service, or a service from MySQL."""
        for proxy in self.proxies[target]:
            undo.enter_context(proxy.cut_off())

    def stall(self, target, undo):
        for proxy in self.proxies[target]:
            undo.enter_context(proxy.stalled())

    def drop_commits(self, target, undo):
        for proxy in self.proxies[target]:
            proxy.drop_commit_replies(3)

    def flush(self, target, undo):
        self.processes[target].flush()

    def rewind(self, target, undo):
        """Redis goes back to what it held when the fault began."""
        redis = self.processes[target]
        redis.client.save()
        undo.callback(redis.start)
        undo.callback(redis.kill)
