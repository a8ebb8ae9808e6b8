import pytest
from testing import RELEASE, SANITIZE


@pytest.fixture(params=[RELEASE, SANITIZE], ids=["release", "sanitize"])
def each_build(request, monkeypatch):
    monkeypatch.setenv("ULPBENCH", str(request.param / "ulpbench"))


@pytest.fixture
def release_build(monkeypatch):
    monkeypatch.setenv("ULPBENCH", str(RELEASE / "ulpbench"))
