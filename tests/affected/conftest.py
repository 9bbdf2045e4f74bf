"""A clone to work in, beside which the made-up harness notes its starts."""

import pytest


@pytest.fixture
def clone(origin, tmp_path, monkeypatch):
    monkeypatch.setenv("STARTS", str(tmp_path / "starts"))
