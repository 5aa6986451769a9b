"""What a world hands to the game."""
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Command:
    agent: int
    action: str
    args: dict[str, Any]
    id: int | None = None  # Set if the brain awaits a result.


@dataclass(slots=True)
class Cancel:
    agent: int
    id: int


@dataclass(slots=True)
class Notice:
    code: str
    message: str
    agent: int | None = None

    def __str__(self) -> str:
        return f"{self.code}: {self.message}" + ("" if self.agent is None else f" (agent {self.agent})")


@dataclass(slots=True)
class AgentSummary:
    agent: int
    tree: str
    awaiting: list[Command]


class WorldError(Exception):
    """The world has failed or is closed, or the server refused a request."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice)
        self.code = notice.code
