"""Mocklord from Python. With pytest, ask for the `mocklord` fixture."""

from mocklord._server import Mocklord, MocklordError

__all__ = ["Mocklord", "MocklordError"]
