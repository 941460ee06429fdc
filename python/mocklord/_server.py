"""A private server, and its control routes."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

_GREETING = "Mocklord is listening on "
_DIRECT = build_opener(ProxyHandler({}))


class MocklordError(Exception):
    """The server did not start, or refused a control request."""


class Mocklord:
    """A running server. `url` is the endpoint for AWS clients."""

    def __init__(self, url: str) -> None:
        self.url = url

    def seed(self, seed: int) -> None:
        """Draws the IDs that follow from this seed."""
        self._send("POST", f"seed?a={seed}")

    def reset(self) -> None:
        """Deletes every resource. Checkpoints stay."""
        self._send("POST", "reset")

    def checkpoint(self, name: str) -> None:
        """Saves the whole state under a name."""
        self._send("POST", f"checkpoints/{quote(name, safe='')}")

    def restore(self, name: str) -> None:
        """Goes back to a checkpoint."""
        self._send("POST", f"checkpoints/{quote(name, safe='')}/restore")

    def recording(self) -> bytes:
        """Every change so far."""
        return self._send("GET", "recorder/download-recording")

    def replay(self, recording: bytes | str | os.PathLike[str]) -> None:
        """Applies a recording, or the one in a file, on top of the present state."""
        content = recording if isinstance(recording, bytes) else Path(recording).read_bytes()
        self._send("POST", "recorder/load-recording", content)

    def state(self) -> Any:
        """What exists, with names in place of generated IDs and times."""
        return json.loads(self._send("GET", "state.json"))

    def _send(self, method: str, route: str, body: bytes | None = None) -> bytes:
        try:
            with _DIRECT.open(Request(f"{self.url}/moto-api/{route}", body, method=method)) as reply:
                return bytes(reply.read())
        except HTTPError as refusal:
            raise MocklordError(json.load(refusal)["error"]["message"]) from None


@contextmanager
def serve(options: Sequence[str]) -> Iterator[Mocklord]:
    """Runs a server on a free port. It takes no settings from the environment."""
    command = [_program(), "serve", "--host", "127.0.0.1", "--port", "0", *options]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MOCKLORD_", "MOTO_"))}
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            greeting = process.stdout.readline() if process.stdout else ""
            if not greeting.startswith(_GREETING):
                log.seek(0)
                raise MocklordError(f"the server did not start: {log.read()}")
            yield Mocklord(greeting.removeprefix(_GREETING).strip())
        finally:
            process.terminate()


def _program() -> str:
    """The binary that came in this wheel, which need not be on the PATH."""
    for file in distribution("mocklord").files or []:
        if file.name in ("mocklord", "mocklord.exe"):
            return str(file.locate())
    raise MocklordError("the mocklord package is installed without its program")
