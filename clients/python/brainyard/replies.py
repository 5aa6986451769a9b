"""Reads the server's frames."""
import struct
from dataclasses import dataclass, field

from . import fields
from .commands import Run, read_runs
from .fields import ReplyField
from .messages import AgentSummary, Command, Notice
from .wire import Fields, read_map, read_value


@dataclass
class Reply:
    """One reply, joined from its parts."""

    op: int = 0  # Its field of Reply.
    body: Fields = field(default_factory=lambda: Fields(b""))  # The op's message, in the last part.
    ref: int = 0
    more: bool = False
    runs: list[Run] = field(default_factory=list)
    errors: list[Notice] = field(default_factory=list)
    agents: list[AgentSummary] = field(default_factory=list)
    brains: list[str | None] = field(default_factory=list)

    def add_part(self, frame: bytes) -> None:
        try:
            self._read(Fields(frame))
        except (AttributeError, LookupError, OverflowError, TypeError, struct.error) as error:
            raise ValueError(f"the server sent a malformed reply ({error})") from None

    def _read(self, outer: Fields) -> None:
        self.op = next((op for op in outer if ReplyField.WELCOME <= op <= ReplyField.ERROR), 0)
        self.ref = read_value(outer.data(ReplyField.REF)) or 0
        self.more = outer.number(ReplyField.MORE) != 0
        body = self.body = Fields(outer.data(self.op))
        if self.op == ReplyField.COMMANDS:
            self.runs += read_runs(body)
            self.errors += map(_read_error, body[fields.CommandsField.ERRORS])
        elif self.op == ReplyField.AGENTS:
            self.agents += map(_read_summary, body[fields.AgentsField.AGENTS])
        elif self.op == ReplyField.EXPORTED:
            self.brains += [brain.decode() or None for brain in body[fields.ExportedField.BRAINS]]


def _read_error(data: bytes) -> Notice:
    body, error = Fields(data), fields.TickErrorField
    agent = body.number(error.AGENT) if body[error.AGENT] else None
    return Notice(body.text(error.CODE), body.text(error.MESSAGE), agent)


def _read_summary(data: bytes) -> AgentSummary:
    body, awaited = Fields(data), fields.AwaitedField
    agent = body.number(fields.AgentField.AGENT)
    awaiting = [
        Command(agent, one.text(awaited.ACTION), read_map(one.data(awaited.ARGS)), one.number(awaited.ID))
        for one in map(Fields, body[fields.AgentField.AWAITING])
    ]
    return AgentSummary(agent, body.text(fields.AgentField.TREE), awaiting)
