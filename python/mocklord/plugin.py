"""The pytest plugin."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

import pytest

from mocklord._server import Mocklord, serve


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("mocklord_options", "options of the server behind the mocklord fixture", type="args")


@pytest.fixture
def mocklord(pytestconfig: pytest.Config, monkeypatch: pytest.MonkeyPatch) -> Iterator[Mocklord]:
    """A server of this test's own. AWS clients that the test creates or starts are pointed at it."""
    options: list[str] = pytestconfig.getini("mocklord_options")
    has_seed = any(option.split("=")[0] == "--seed" for option in options)
    with serve(options if has_seed else [*options, "--seed=0"]) as server:
        for name, value in _environment(server.url).items():
            if value is None:
                monkeypatch.delenv(name)
            else:
                monkeypatch.setenv(name, value)
        _forget_default_session()
        yield server
        _forget_default_session()


def _environment(url: str) -> dict[str, str | None]:
    """No real credential, profile or endpoint is left for a client to find."""
    dropped = dict.fromkeys(name for name in os.environ if name.startswith("AWS_"))
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1"
    unproxied = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    return dropped | {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_REGION": region,
        "AWS_DEFAULT_REGION": region,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": unproxied,
        "NO_PROXY": unproxied,
    }


def _forget_default_session() -> None:
    """`boto3.client` keeps the credentials that it first found."""
    if boto3 := sys.modules.get("boto3"):
        vars(boto3)["DEFAULT_SESSION"] = None
