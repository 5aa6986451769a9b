"""The game's side of one world. docs/clients.md describes the behaviour."""
import logging
import os
import ssl
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from time import monotonic
from typing import Any, Generic, TypeVar

from .link import split_address
from .messages import AgentSummary, Cancel, Command, Message, Notice, WorldError, read_command, read_summary
from .notes import Notes
from .session import CLOSED, Options, Session
from .values import plain, text, whole

LATEST_TIME = 9e9
MOST_WARNINGS = 100  # Scripts can make up any number of actions.
T = TypeVar("T")
CommandHandler = Callable[[Command], object]


class Answer(Generic[T]):
    """The answer to a request, once it has come."""

    def __init__(self, world: "World", read: Callable[[Message], T]) -> None:
        self._world, self._read = world, read
        self._reply: Message | Notice | None = None

    def done(self) -> bool:
        return self._reply is not None

    def result(self, timeout: float | None = None) -> T:
        """Polls until the answer is there. Raises WorldError if it is a refusal."""
        self._world._poll_until(self.done, timeout)
        if isinstance(self._reply, Notice):
            raise WorldError(self._reply)
        assert self._reply
        return self._read(self._reply)

    def _finish(self, reply: Message | Notice) -> None:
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
        self._unhandled: set[str] = set()  # The actions that have been warned of.
        self._max_in_flight = whole(max_in_flight, "max_in_flight", least=1)
        self._max_events = max_events
        self._notes = Notes()
        self._inbox: deque[Command | Cancel | Notice | None] = deque()  # None ends a tick's reply.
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
        self._notes.agents.add_item(agent, "control", {**item, **source, **_placement(group, every)})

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
        item = {
            "id": whole(id),
            "status": "success" if success else "failure",
            "values": [*map(plain, values)],
        }
        self._notes.agents.add_item(agent, "results", item)

    def emit(
        self, name: str, data: Any = None, *, agent: int | None = None, group: str | None = None
    ) -> bool:
        """Sends an event to an agent, a group or all. False if max_events are waiting."""
        if agent is not None and group is not None:
            raise ValueError("an event goes to an agent or to a group, not both")
        event = {"name": text(name), "data": plain(data), **_placement(group, None)}
        if len(self._notes.events) >= self._max_events:
            return False
        holder = None if agent is None else self._notes.agents.touch(agent)
        self._notes.events.append((holder, {**event, "agent": holder.id} if holder else event))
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
            item = self._inbox.popleft()
            if item is None:
                self._end_reply()
            elif isinstance(item, Notice):
                self.on_notice(item)
            elif self._despawned.get(item.agent, 0) > self._ticks_handled:
                continue
            elif isinstance(item, Cancel):
                if self.on_cancel:
                    self.on_cancel(item)
            elif handler := self._handlers.get(item.action, self.on_command):
                handler(item)
            elif item.id and item.action not in self._unhandled and len(self._unhandled) < MOST_WARNINGS:
                self._unhandled.add(item.action)
                message = f"nothing handles the awaited command {item.action}"
                self.on_notice(Notice("unhandled_command", message, item.agent))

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
        return self._ask({"op": "export", "agents": [*map(whole, agents)]}, lambda reply: [*reply["brains"]])

    def list(self) -> Answer[list[AgentSummary]]:
        return self._ask({"op": "list"}, lambda reply: [*map(read_summary, reply["agents"])])

    def destroy(self) -> Answer[None]:
        """Deletes the world from the server and its store."""
        return self._ask({"op": "close"}, lambda reply: None)

    def close(self) -> None:
        """Hangs up, and leaves the world on the server."""
        self._session.end(CLOSED)
        self._inbox.clear()

    def _spawn(
        self,
        agent: int,
        source: Message,
        vars: Mapping[str, Any] | None,
        group: str | None,
        every: int | None,
    ) -> None:
        checked = {text(key): plain(value) for key, value in (vars or {}).items()}
        self._notes.spawn(agent, {**source, **_placement(group, every)})
        for key, value in checked.items():
            self.set(agent, key, value)

    def _ask(self, request: Message, read: Callable[[Message], T]) -> Answer[T]:
        answer = Answer(self, read)
        self._session.request(request, answer._finish)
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

    def _take(self, arrived: Message | Notice) -> None:
        if isinstance(arrived, Notice):
            return self._inbox.append(arrived)
        for item in arrived["commands"]:
            agent = item["agent"]
            self._inbox.append(
                Cancel(agent, item["cancel"]) if "cancel" in item else read_command(agent, item)
            )
        for error in arrived.get("errors", ()):
            self._inbox.append(Notice(error["code"], error["message"], error.get("agent")))
            if error["code"] == "unknown_agent":
                self._notes.agents.drop_idle(error["agent"])
        if left_out := arrived.get("errors_left_out"):
            self._inbox.append(Notice("errors_left_out", f"{left_out} more errors"))
        self._inbox.append(None)

    def _end_reply(self) -> None:
        self._ticks_handled += 1
        self._despawned = {id: sent for id, sent in self._despawned.items() if sent > self._ticks_handled}


def _placement(group: str | None, every: int | None) -> Message:
    fields: Message = {} if group is None else {"group": text(group)}
    if every is not None:
        fields["every"] = whole(every, "every", least=1, bits=32)
    return fields
