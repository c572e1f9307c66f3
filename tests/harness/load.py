"""Work that goes on in the background while a test disturbs the cluster."""

import threading
import time
from pathlib import Path

from .waiting import eventually


class Load:
    """Repeats `step` on a thread for the length of a `with`, and raises there what it raises."""

    def __init__(self, step, pause=0.005):
        self.steps = 0
        self._step = step
        self._pause = pause
        self._failure = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def _run(self):
        try:
            while not self._stopping.wait(self._pause):
                self._step()
                self.steps += 1
        except BaseException as error:
            self._failure = error

    def advance(self, steps):
        """Waits for this many more steps."""
        goal = self.steps + steps
        eventually(lambda: self._failure or self.steps >= goal, timeout=120)
        if self._failure:
            raise self._failure

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, kind, *_):
        self._stopping.set()
        self._thread.join()
        if self._failure and not kind:
            raise self._failure


class Stopwatch:
    """Wall time, less what this thread and the service's main one have waited for a CPU."""

    def __init__(self, service):
        self._stats = [Path("/proc/thread-self/schedstat"), Path(f"/proc/{service.pid}/schedstat")]
        self._start = self._now()

    def _now(self):
        queued = sum(int(path.read_text().split()[1]) for path in self._stats)
        return time.monotonic() - queued / 1e9

    @property
    def seconds(self):
        return self._now() - self._start
