"""Keeps one world open across broken connections, moves and server crashes."""
import itertools
import random
import ssl
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from .link import Link
from .messages import Message, Notice
from .values import encode

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0
PASSING = {"moved", "draining", "unavailable", "unknown_world"}
SPLIT_LISTS = {"commands": ("commands", "errors"), "exported": ("brains",), "agents": ("agents",)}
CLOSED = Notice("closed", "the world is closed")


@dataclass(frozen=True)
class Options:
    world: str
    addresses: list[str]
    resume: bool
    seed: int
    token: str | None
    tls: ssl.SSLContext | None
    timeout: float
    buffer_bytes: int


@dataclass(slots=True)
class KeptTick:
    number: int
    body: bytes  # A JSON object of its time and changes.
    version: str | None = None

    def size(self) -> int:
        return len(self.body) + 256  # With its objects, so that empty ticks are bounded too.


class Session:
    def __init__(self, options: Options, deliver: Callable[[Message | Notice], None]) -> None:
        # Whether an address from `moved` needs a certificate for its own host, not the one that led to it.
        self._moved_has_own_name = False
        self.epoch: int | None = None
        self.time = 0.0
        self.ended: Notice | None = None
        self._options = options
        self._deliver = deliver

        self._last_tick = self._answered = self._durable = 0
        self._unanswered: deque[KeptTick] = deque()
        self._kept: deque[KeptTick] = deque()
        self._kept_bytes = 0
        self._dropped: int | None = None  # The last tick dropped too early, until it is durable.
        self._requests: dict[int, tuple[Message, Callable[[Message | Notice], None]]] = {}
        self._refs = itertools.count(1)

        self._addresses = itertools.cycle(options.addresses)
        self._link: Link | None = None
        self._pause = FIRST_PAUSE
        self._retry_at = 0.0
        self._in_outage = False
        self._connect(next(self._addresses))

    def tick(self, now: float, changes: Message) -> None:
        self._start_clock()
        self._last_tick += 1
        self.time = now
        self._unanswered.append(KeptTick(self._last_tick, encode({"time": now, **changes})))
        if self._is_open:
            self._send_tick(self._unanswered[-1])
        self.pump()

    def request(self, message: Message, done: Callable[[Message | Notice], None]) -> None:
        if self.ended:
            return done(self.ended)
        self._start_clock()
        ref = next(self._refs)
        self._requests[ref] = {**message, "ref": ref}, done
        if self._is_open:
            self._send(self._requests[ref][0])
        self.pump()

    def is_asking(self) -> bool:
        return bool(self._requests)

    def pump(self) -> None:
        """Does whatever needs no waiting."""
        if not self._link and not self.ended and time.monotonic() >= self._retry_at:
            self._connect(next(self._addresses))
        link = self._link
        if not link:
            return
        try:
            for message in link.receive():
                self._receive(message)
                if link is not self._link:
                    return
            link.flush()
        except ssl.SSLCertVerificationError as error:
            if not self._was_moved:
                return self._fail(Notice("tls", f"{link.address}: {error}"))
            self._moved_has_own_name = not self._moved_has_own_name
            return self._retry(str(error))
        except (OSError, ValueError) as error:
            return self._retry(str(error))
        if self._is_owed() and time.monotonic() - link.last_activity > self._options.timeout:
            self._retry(f"no reply for {self._options.timeout} s")

    def wait(self, seconds: float) -> None:
        if self._link:
            self._link.wait(seconds)
        else:
            time.sleep(max(0.0, min(seconds, self._retry_at - time.monotonic())))

    def end(self, reason: Notice) -> None:
        self.ended = self.ended or reason
        self._hang_up()
        self._kept.clear()
        while self._requests:
            self._requests.popitem()[1][1](reason)

    def _is_owed(self) -> bool:
        return not self._is_open or bool(self._unanswered or self._requests)

    def _start_clock(self) -> None:
        if self._link and not self._is_owed():
            self._link.last_activity = time.monotonic()

    def _connect(self, address: str, was_moved: bool = False) -> None:
        options = self._options
        if not was_moved:
            self._own_address = address
        certified = address if self._moved_has_own_name else self._own_address
        self._link = Link(address, options.tls, options.timeout, certified)
        self._is_open = False
        self._was_moved = was_moved
        self._parts: list[Message] = []
        self._link.send(encode({"op": "hello", "v": 1, "token": options.token}) + b"\n")

    def _open(self) -> None:
        """Only after welcome: a stalled server would act on an open long after we had given up on it."""
        options = self._options
        if self.epoch is None:
            self._send({"op": "open", "seed": options.seed, "fresh": not options.resume})
        else:
            oldest = self._kept[0].number - 1 if self._kept else self._answered
            self._send({"op": "open", "epoch": self.epoch, "min_tick": oldest})

    def _hang_up(self) -> None:
        if self._link:
            self._link.close()
        self._link, self._is_open = None, False

    def _retry(self, cause: str) -> None:
        if self._link and not self._in_outage:
            self._deliver(Notice("disconnected", f"{self._link.address}: {cause}"))
        self._in_outage = True
        self._hang_up()
        self._retry_at = time.monotonic() + self._pause * random.SystemRandom().uniform(0.5, 1)
        self._pause = min(2 * self._pause, LONGEST_PAUSE)

    def _fail(self, reason: Notice) -> None:
        self._deliver(reason)
        self.end(reason)

    def _send(self, message: Message, body: bytes = b"") -> None:
        assert self._link
        head = encode({**message, "world": self._options.world})
        self._link.send((head[:-1] + b"," + body[1:] if body else head) + b"\n")

    def _send_tick(self, tick: KeptTick) -> None:
        ack = min(self._answered, tick.number - 1)
        self._send({"op": "tick", "tick": tick.number, "ack": ack, "version": tick.version}, tick.body)

    def _receive(self, message: Message) -> None:
        op = message["op"]
        if message.get("more"):
            return self._parts.append(message)
        if self._parts and op in SPLIT_LISTS:
            parts, self._parts = [*self._parts, message], []
            for name in SPLIT_LISTS[op]:
                message[name] = [item for part in parts for item in part.get(name, ())]
        if op == "error":
            self._refused(Notice(message["code"], message["message"]), message)
        elif op == "welcome":
            self._open()
        elif op == "opened":
            self._opened(message)
        elif op == "commands":
            self._ticked(message)
        elif message.get("ref") in self._requests:
            self._requests.pop(message["ref"])[1](message)
            if op == "closed":
                self.end(CLOSED)

    def _refused(self, refusal: Notice, message: Message) -> None:
        closing = [ref for ref, (request, _) in self._requests.items() if request["op"] == "close"]
        if refusal.code == "moved" and message.get("address") and not self._was_moved:
            self._hang_up()
            self._connect(message["address"], was_moved=True)
        elif refusal.code == "state_lost" and closing:  # The reply to close was lost, not the request.
            self._receive({"op": "closed", "ref": closing[0]})
        elif refusal.code in PASSING or refusal.code == ("not_owner" if self._is_open else "limit"):
            # A connection that we gave up may have taken the world late. Only open can tell.
            self._retry(str(refusal))
        elif message.get("ref") in self._requests:
            self._requests.pop(message["ref"])[1](refusal)
        else:
            self._fail(refusal)

    def _opened(self, opened: Message) -> None:
        assert self._link
        if self.epoch is None:
            self.epoch, self.time = opened["epoch"], opened["time"]
            self._last_tick = self._answered = opened["tick"]
        self._is_open, self._in_outage = True, False
        self._deliver(Notice("connected", self._link.address))
        for tick in [kept for kept in self._kept if kept.number > opened["tick"]] + [*self._unanswered]:
            self._send_tick(tick)
        for request, _ in self._requests.values():
            self._send(request)

    def _ticked(self, reply: Message) -> None:
        if self._unanswered and reply["tick"] == self._unanswered[0].number:
            tick = self._unanswered.popleft()
            tick.version = reply.get("version")
            self._kept.append(tick)
            self._kept_bytes += tick.size()
            self._answered, self._pause = tick.number, FIRST_PAUSE
            self._deliver(reply)
        self._durable = max(self._durable, reply.get("durable", 0))
        if self._dropped is not None and self._dropped <= self._durable:
            self._dropped = None
            self._deliver(Notice("resume_restored", "the server has stored the ticks that were dropped"))
        while self._kept and self._kept[0].number <= self._durable:
            self._kept_bytes -= self._kept.popleft().size()
        while self._kept_bytes > self._options.buffer_bytes:
            if self._dropped is None:
                self._deliver(Notice("resume_lost", "the ticks that are not yet durable pass buffer_bytes"))
            self._dropped = self._kept[0].number
            self._kept_bytes -= self._kept.popleft().size()
