import os
import shutil

import pytest

from .roots import bootstrap


@pytest.fixture(scope="session")
def debian(tmp_path_factory):
    """The least Debian that has apt. Copy it before changing it."""
    if os.geteuid() != 0:
        pytest.skip("a scratch Debian needs root")
    folder = tmp_path_factory.mktemp("debian") / "root"
    bootstrap(folder)
    yield folder
    shutil.rmtree(folder)
