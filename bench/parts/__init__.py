"""Each module here is a part, with a `run(bench: Bench) -> None`.

One that sets `ON_REQUEST = True` runs only when it is named.
"""
