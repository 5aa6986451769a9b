"""The game's side of one world. docs/clients.md describes the behaviour."""
import logging
import os
import ssl
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from time import monotonic
from typing import Any, Generic, TypeVar

from .blocks import Block
from .columns import Column, Columns, Items
from .commands import Batch, Run
from .fields import ChangesField, CommandsField, ExportField, RequestField
from .link import split_address
from .messages import AgentSummary, Cancel, Command, Notice, WorldError
from .notes import Notes
from .replies import Reply
from .session import CLOSED, Options, Request, Session
from .values import plain, text, whole
from .wire import nested, varint

LATEST_TIME = 9e9
MOST_WARNINGS = 100  # Scripts can make up any number of actions.
T = TypeVar("T")
CommandHandler = Callable[[Command], object]
BatchHandler = Callable[[Batch], object]


class Answer(Generic[T]):
    """The answer to a request, once it has come."""

    def __init__(self, world: "World", read: Callable[[Reply], T]) -> None:
        self._world, self._read = world, read
        self._reply: Reply | Notice | None = None

    def done(self) -> bool:
        return self._reply is not None

    def result(self, timeout: float | None = None) -> T:
        """Polls until the answer is there. Raises WorldError if it is a refusal."""
        self._world._poll_until(self.done, timeout)
        if isinstance(self._reply, Notice):
            raise WorldError(self._reply)
        assert self._reply
        return self._read(self._reply)

    def _finish(self, reply: Reply | Notice) -> None:
        self._reply = reply


def log_notice(notice: Notice) -> None:
    level = logging.INFO if notice.code == "connected" else logging.WARNING
    logging.getLogger("brainyard").log(level, "%s", notice)


class World:
    """One world on a brainyard server. Only step() and Answer.result() wait."""

    def __init__(
        self,
        name: str,
        addresses: str | Sequence[str] | None = None,
        *,
        resume: bool = False,
        seed: int = 0,
        token: str | None = None,
        tls: bool | ssl.SSLContext = False,
        timeout: float = 10,
        max_in_flight: int = 4,
        buffer_bytes: int = 64 << 20,
        max_events: int = 100_000,
    ) -> None:
        addresses = addresses or os.environ.get("BRAINYARD_ADDRESS") or "127.0.0.1:7400"
        addresses = addresses.split(",") if isinstance(addresses, str) else [*addresses]
        for address in addresses:
            split_address(address)
        if timeout <= 0:
            raise ValueError(f"timeout must be above 0, not {timeout}")
        self.on_command: CommandHandler | None = None
        self.on_cancel: Callable[[Cancel], object] | None = None
        self.on_notice: Callable[[Notice], object] = log_notice
        self._handlers: dict[str, CommandHandler] = {}
        self._batch_handlers: dict[str | None, BatchHandler] = {}
        self._unhandled: set[str] = set()  # The actions that have been warned of.
        self._max_in_flight = whole(max_in_flight, "max_in_flight", least=1)
        self._max_events = max_events
        self._notes = Notes()
        self._inbox: deque[Run | Notice | None] = deque()  # None ends a tick's reply.
        self._ticks_sent = self._ticks_handled = 0
        self._despawned: dict[int, int] = {}  # For each id, how many ticks were sent while it had its holder.
        context = ssl.create_default_context() if tls is True else tls or None
        seed, buffer_bytes = whole(seed, "seed"), whole(buffer_bytes, "buffer_bytes")
        options = Options(text(name), addresses, resume, seed, token, context, timeout, buffer_bytes)
        self._session = Session(options, self._take)

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def failure(self) -> Notice | None:
        """Why the world can go no further, unless it was closed."""
        return None if self._session.ended is CLOSED else self._session.ended

    @property
    def time(self) -> float:
        """The time of the last tick; for a resumed world, once it is open."""
        return self._session.time

    def on(self, action: str) -> Callable[[CommandHandler], CommandHandler]:
        """A decorator that makes a function the handler of an action."""

        def register(handler: CommandHandler) -> CommandHandler:
            self._handlers[action] = handler
            self._batch_handlers.pop(action, None)
            return handler

        return register

    def on_many(self, action: str) -> Callable[[BatchHandler], BatchHandler]:
        """As `on`, for a handler that takes the action's commands in batches."""

        def register(handler: BatchHandler) -> BatchHandler:
            self._batch_handlers[action] = handler
            return handler

        return register

    def spawn(
        self, agent: int, tree: str, vars: Mapping[str, Any] | None = None, *, group: str = "", every: int = 1
    ) -> None:
        self._spawn(agent, {"tree": text(tree)}, vars, group or None, None if every == 1 else every)

    def import_brain(
        self,
        agent: int,
        brain: str,
        vars: Mapping[str, Any] | None = None,
        *,
        group: str | None = None,
        every: int | None = None,
    ) -> None:
        self._spawn(agent, {"brain": text(brain)}, vars, group, every)

    def despawn(self, agent: int) -> None:
        if self._notes.agents.remove(agent) and self._ticks_sent > self._ticks_handled:
            self._despawned[agent] = self._ticks_sent

    def control(
        self,
        agent: int,
        *,
        tree: str | None = None,
        enabled: bool | None = None,
        paused: bool | None = None,
        reset: bool = False,
        group: str | None = None,
        every: int | None = None,
    ) -> None:
        flags = {"enabled": enabled, "paused": paused, "reset": reset or None}
        item = {name: bool(flag) for name, flag in flags.items() if flag is not None}
        source = {} if tree is None else {"tree": text(tree)}
        content: dict[str, Any] = {**item, **source, **_placement(group, every)}
        self._notes.agents.add_item(agent, ChangesField.CONTROL, content)

    def set(self, agent: int, key: str, value: Any) -> None:
        self._notes.agents.set(agent, key, value)

    def overwrite(self, agent: int, key: str, value: Any) -> None:
        """Like set, but sends even a value that has not changed."""
        self._notes.agents.set(agent, key, value, always=True)

    def set_shared(self, key: str, value: Any) -> None:
        self._notes.shared.set(key, value, always=False)

    def set_entity(self, entity: int, key: str, value: Any) -> None:
        self._notes.entities.set(entity, key, value)

    def forget(self, entity: int) -> None:
        self._notes.entities.remove(entity)

    def result(self, agent: int, id: int, success: bool = True, values: Iterable[Any] = ()) -> None:
        content = {"id": whole(id), "success": bool(success), "values": [*map(plain, values)]}
        self._notes.send(ChangesField.RESULTS, whole(agent), content)

    def emit(
        self, name: str, data: Any = None, *, agent: int | None = None, group: str | None = None
    ) -> bool:
        """Sends an event to an agent, a group or all. False if max_events are waiting."""
        if agent is not None and group is not None:
            raise ValueError("an event goes to an agent or to a group, not both")
        event = {"name": text(name), "data": plain(data), **_placement(group, None)}
        if self._notes.events >= self._max_events:
            return False
        self._notes.send(ChangesField.EVENTS, agent, event)
        self._notes.events += 1
        return True

    def set_many(self, agents: Items, columns: Columns) -> None:
        """As `overwrite` for each agent and column, at a fraction of the cost. Any order will do."""
        self._notes.agents.set_many(agents, columns)

    def set_entities(self, entities: Items, columns: Columns) -> None:
        self._notes.entities.set_many(entities, columns)

    def result_many(self, agents: Items, ids: Items, successes: Items, values: Iterable[Any] = ()) -> None:
        """As `result` for each row. `values` has a column for each row's first value, second and so on."""
        columns = {"ids": Column.ids(ids), "successes": Column.bools(successes)}
        columns.update((f"value {place}", column) for place, column in enumerate(values, 1))
        self._notes.send_block(Block(ChangesField.RESULT_BLOCKS, agents, columns))

    def emit_many(self, name: str, agents: Items, columns: Columns | None = None) -> bool:
        """Sends each agent an event whose data is a map of its row. False if they would pass max_events."""
        block = Block(ChangesField.EVENT_BLOCKS, agents, {} if columns is None else columns, text(name))
        if self._notes.events + len(block.ids) > self._max_events:
            return False
        self._notes.events += len(block.ids)
        self._notes.send_block(block)
        return True

    def tick(self, time: float) -> bool:
        """Sends the changes as a tick. False if it cannot yet; they then wait for the next call."""
        if not self.time <= time <= LATEST_TIME:
            raise ValueError(f"time must be from {self.time} to {LATEST_TIME:g} seconds, not {time}")
        if not self._can_tick():
            return False
        self._ticks_sent += 1
        self._session.tick(float(time), self._notes.take())
        return True

    def poll(self) -> None:
        """Runs the handlers for what has arrived. If one raises, the rest waits for the next call."""
        self._session.pump()
        while self._inbox:
            if isinstance(self._inbox[0], Run):
                self._obey_next(self._inbox[0])
            elif isinstance(notice := self._inbox.popleft(), Notice):
                self.on_notice(notice)
            else:
                self._end_reply()

    def step(self, time: float, timeout: float | None = None) -> None:
        """Ticks, and waits until all is answered. Raises WorldError or TimeoutError."""
        session = self._session
        self._poll_until(lambda: bool(session.ended) or self._can_tick(), timeout)
        if self.tick(time):
            self._poll_until(lambda: bool(session.ended) or self._is_idle(), timeout)
            if not self.failure:
                return
        raise WorldError(self.failure or CLOSED)

    def export(self, agents: Iterable[int]) -> Answer[list[str | None]]:
        body = nested(ExportField.AGENTS, *map(varint, map(whole, agents)))
        return self._ask(RequestField.EXPORT, body, lambda reply: reply.brains)

    def list(self) -> Answer[list[AgentSummary]]:
        return self._ask(RequestField.LIST, b"", lambda reply: reply.agents)

    def destroy(self) -> Answer[None]:
        """Deletes the world from the server and its store."""
        return self._ask(RequestField.CLOSE, b"", lambda reply: None)

    def close(self) -> None:
        """Hangs up, and leaves the world on the server."""
        self._session.end(CLOSED)
        self._inbox.clear()

    def _spawn(
        self,
        agent: int,
        source: dict[str, str],
        vars: Mapping[str, Any] | None,
        group: str | None,
        every: int | None,
    ) -> None:
        checked = {text(key): plain(value) for key, value in (vars or {}).items()}
        self._notes.spawn(agent, {**source, **_placement(group, every)})
        for key, value in checked.items():
            self.set(agent, key, value)

    def _ask(self, op: int, body: bytes, read: Callable[[Reply], T]) -> Answer[T]:
        answer = Answer(self, read)
        self._session.request(Request(op, body, answer._finish))
        return answer

    def _can_tick(self) -> bool:
        has_room = self._ticks_sent - self._ticks_handled < self._max_in_flight
        return has_room and self._session.epoch is not None and not self._session.ended

    def _is_idle(self) -> bool:
        return self._ticks_sent == self._ticks_handled and not self._session.is_asking()

    def _poll_until(self, condition: Callable[[], bool], timeout: float | None) -> None:
        began = monotonic()
        while not condition():
            self.poll()
            if condition():
                break
            if timeout is not None and monotonic() - began > timeout:
                raise TimeoutError(f"the server has not answered in {timeout} s")
            self._session.wait(0.05)

    def _take(self, arrived: Reply | Notice) -> None:
        if isinstance(arrived, Notice):
            return self._inbox.append(arrived)
        self._inbox.extend([*arrived.runs, *arrived.errors])
        for error in arrived.errors:
            if error.code == "unknown_agent" and error.agent is not None:
                self._notes.agents.drop_idle(error.agent)
        if left_out := arrived.body.number(CommandsField.ERRORS_LEFT_OUT):
            self._inbox.append(Notice("errors_left_out", f"{left_out} more errors"))
        self._inbox.append(None)

    def _is_gone(self, agent: int) -> bool:
        return self._despawned.get(agent, 0) > self._ticks_handled

    def _obey_next(self, run: Run) -> None:
        """Takes one command, or one batch, from the inbox's first run."""
        table, row = run.table, run.start
        is_gone = self._is_gone(table.agents[row])
        many = None if is_gone else self._batch_handlers.get(table.action)
        run.start = run.end if many and not self._despawned else row + 1
        while many and run.start < run.end and not self._is_gone(table.agents[run.start]):
            run.start += 1
        if run.start == run.end:
            self._inbox.popleft()
        if many:
            many(Batch(table, row, run.start))
        elif not is_gone and table.action is not None:
            self._obey(table.command(row))
        elif not is_gone and self.on_cancel:
            self.on_cancel(Cancel(table.agents[row], table.ids[row]))

    def _obey(self, command: Command) -> None:
        if handler := self._handlers.get(command.action, self.on_command):
            handler(command)
        elif command.id and command.action not in self._unhandled and len(self._unhandled) < MOST_WARNINGS:
            self._unhandled.add(command.action)
            message = f"nothing handles the awaited command {command.action}"
            self.on_notice(Notice("unhandled_command", message, command.agent))

    def _end_reply(self) -> None:
        self._ticks_handled += 1
        self._despawned = {id: sent for id, sent in self._despawned.items() if sent > self._ticks_handled}


def _placement(group: str | None, every: int | None) -> dict[str, Any]:
    fields: dict[str, Any] = {} if group is None else {"group": text(group)}
    if every is not None:
        fields["every"] = whole(every, "every", least=1, bits=32)
    return fields
