"""For tests of the code schemes: their sums done a second time, and a clock that a test sets."""

import glob
import hashlib
import string
import struct

from .values import unique_url

SCHEMES = ("scrambled", "sequential", "redis", "snowflake", "random", "murmur", "md5")
BASE_62 = string.ascii_uppercase + string.ascii_lowercase + string.digits
BASE_16 = "0123456789abcdef"
COLLISIONS = "segue_code_collisions_total"


def new_urls(count):
    return [unique_url() for _ in range(count)]


def create(writer, items):
    """The new links' URLs by their codes."""
    links = {}
    for start in range(0, len(items), 1000):
        for result in writer.api().batch(items[start : start + 1000]):
            assert result.get("created"), result
            links[result.link.code] = result.link.url
    assert len(links) == len(items)
    return links


def spell(number, least=7, alphabet=BASE_62):
    code = ""
    while number or len(code) < least:
        number, digit = divmod(number, len(alphabet))
        code = alphabet[digit] + code
    return code


def value_of(code, alphabet=BASE_62):
    return sum(alphabet.index(c) * len(alphabet) ** place for place, c in enumerate(code[::-1]))


def md5(url):
    return int(hashlib.md5(url.encode()).hexdigest(), 16)


def murmur(url):
    """MurmurHash3, 32 bits, seed 0."""

    def times(value, factor):
        return value * factor & 0xFFFFFFFF

    def rotated(value, bits):
        return (value << bits | value >> 32 - bits) & 0xFFFFFFFF

    data = url.encode()
    state = 0
    for index, (word,) in enumerate(struct.iter_unpack("<I", data + bytes(-len(data) % 4))):
        state ^= times(rotated(times(word, 0xCC9E2D51), 15), 0x1B873593)
        if index < len(data) // 4:
            state = (rotated(state, 13) * 5 + 0xE6546B64) & 0xFFFFFFFF
    state ^= len(data)
    state = times(state ^ state >> 16, 0x85EBCA6B)
    state = times(state ^ state >> 13, 0xC2B2AE35)
    return state ^ state >> 16


class FakeClock:
    """Services that get `env` read their wall clock from here. Their steady clock stays true."""

    def __init__(self, directory, setting):
        self._file = directory / "faketime"
        self.set(setting)
        (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        self.env = {
            "LD_PRELOAD": library,
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def set(self, setting):
        """An offset in seconds, such as "-0.5", or a time to stand at: "2030-01-02 03:04:05"."""
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{setting}\n")
        draft.replace(self._file)
