"""The scale benchmark with the other way to lay out `links`: clustered by code, not by age."""

from ..framework import Bench
from .scale import run_with

ON_REQUEST = True


def run(bench: Bench) -> None:
    # Without a primary key, InnoDB clusters by the first unique one.
    alteration = "ALTER TABLE links DROP PRIMARY KEY, ADD KEY by_age (created_at, code)"
    run_with(bench, "Scale, with links clustered by code", alteration)
