"""A project whose working tree differs from its last commit, measured against that commit."""

import pytest

from tests.lockstep.support import on_side, save
from tests.support import commit, git


@pytest.fixture
def against(cli, origin):
    """Runs a command on both sides. In the files, `<<a|b>>` is `a` in the base and `b` in the head."""

    def call(files, command, *flags, max_time=60):
        save({name: on_side(text, "base") for name, text in files.items()})
        git("add", "--all")
        commit()
        save({name: on_side(text, "head") for name, text in files.items()})
        words = [command] if isinstance(command, str) else command
        return cli("run", "--json", "--against", "HEAD", "--max-time", max_time, *flags, "--", *words)

    return call
