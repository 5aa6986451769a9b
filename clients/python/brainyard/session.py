"""Keeps one world open across broken connections, moves and server crashes."""
import itertools
import random
import ssl
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from .fields import CommandsField, ErrorField, HelloField, OpenedField, OpenField
from .fields import ReplyField, RequestField, TickField
from .link import Link
from .messages import Notice
from .plain_forms import without_bulk_forms
from .replies import Reply
from .wire import Fields, double, nested, uint, value_field

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0
PASSING = {"moved", "draining", "unavailable", "unknown_world"}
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
    time: float
    changes: bytes
    version: bytes = b""

    def size(self) -> int:
        return len(self.changes) + 256  # With its objects, so that empty ticks are bounded too.


@dataclass(slots=True)
class Request:
    op: int  # Its field of Request.
    body: bytes
    done: Callable[[Reply | Notice], None]


class Session:
    def __init__(self, options: Options, deliver: Callable[[Reply | Notice], None]) -> None:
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
        self._requests: dict[int, Request] = {}
        self._refs = itertools.count(1)

        self._addresses = itertools.cycle(options.addresses)
        self._link: Link | None = None
        self._reply = Reply()  # Its parts so far.
        self._pause = FIRST_PAUSE
        self._retry_at = 0.0
        self._in_outage = False
        self._has_bulk_forms = False
        self._connect(next(self._addresses))

    def tick(self, now: float, changes: bytes) -> None:
        self._start_clock()
        self._last_tick += 1
        self.time = now
        self._unanswered.append(KeptTick(self._last_tick, now, changes))
        if self._is_open:
            self._send_tick(self._unanswered[-1])
        self.pump()

    def request(self, request: Request) -> None:
        if self.ended:
            return request.done(self.ended)
        self._start_clock()
        ref = next(self._refs)
        self._requests[ref] = request
        if self._is_open:
            self._send(request.op, request.body, ref=ref)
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
            for frame in link.receive():
                self._reply.add_part(frame)
                if not self._reply.more:
                    reply, self._reply = self._reply, Reply()
                    self._receive(reply)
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
            self._requests.popitem()[1].done(reason)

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
        self._reply = Reply()
        token = nested(HelloField.TOKEN, (options.token or "").encode())
        self._link.send(nested(RequestField.HELLO, uint(HelloField.V, 1), token))

    def _open(self) -> None:
        """Only after welcome: a stalled server would act on an open long after we had given up on it."""
        options = self._options
        if self.epoch is None:
            how = uint(OpenField.SEED, options.seed), uint(OpenField.FRESH, not options.resume)
        else:
            oldest = self._kept[0].number - 1 if self._kept else self._answered
            how = uint(OpenField.EPOCH, self.epoch), uint(OpenField.MIN_TICK, oldest)
        self._send(RequestField.OPEN, *how)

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

    def _send(self, op: int, *body: bytes, ref: int = 0) -> None:
        assert self._link
        world = nested(RequestField.WORLD, self._options.world.encode())
        self._link.send(value_field(RequestField.REF, ref) if ref else b"", world, nested(op, *body))

    def _send_tick(self, tick: KeptTick) -> None:
        changes = tick.changes if self._has_bulk_forms else without_bulk_forms(tick.changes)
        self._send(
            RequestField.TICK,
            uint(TickField.TICK, tick.number),
            uint(TickField.ACK, min(self._answered, tick.number - 1)),
            nested(TickField.VERSION, tick.version),
            uint(TickField.TABLES, True) if self._has_bulk_forms else b"",
            double(TickField.TIME, tick.time),
            nested(TickField.CHANGES, changes),
        )

    def _receive(self, reply: Reply) -> None:
        if reply.op == ReplyField.ERROR:
            self._refused(reply)
        elif reply.op == ReplyField.WELCOME:
            self._open()
        elif reply.op == ReplyField.OPENED:
            self._opened(reply.body)
        elif reply.op == ReplyField.COMMANDS:
            self._ticked(reply)
        elif reply.ref in self._requests:
            self._requests.pop(reply.ref).done(reply)
            if reply.op == ReplyField.CLOSED:
                self.end(CLOSED)

    def _refused(self, reply: Reply) -> None:
        refusal = Notice(reply.body.text(ErrorField.CODE), reply.body.text(ErrorField.MESSAGE))
        address = reply.body.text(ErrorField.ADDRESS)
        closing = [ref for ref, request in self._requests.items() if request.op == RequestField.CLOSE]
        if refusal.code == "moved" and address and not self._was_moved:
            self._hang_up()
            self._connect(address, was_moved=True)
        elif refusal.code == "state_lost" and closing:  # The reply to close was lost, not the request.
            self._receive(Reply(ReplyField.CLOSED, ref=closing[0]))
        elif refusal.code in PASSING or refusal.code == ("not_owner" if self._is_open else "limit"):
            # A connection that we gave up may have taken the world late. Only open can tell.
            self._retry(str(refusal))
        elif reply.ref in self._requests:
            self._requests.pop(reply.ref).done(refusal)
        else:
            self._fail(refusal)

    def _opened(self, opened: Fields) -> None:
        assert self._link
        reached = opened.number(OpenedField.TICK)
        if self.epoch is None:
            self.epoch, self.time = opened.number(OpenedField.EPOCH), opened.double(OpenedField.TIME)
            self._last_tick = self._answered = reached
        self._is_open, self._in_outage = True, False
        self._has_bulk_forms = opened.number(OpenedField.BULK_FORMS) != 0
        self._deliver(Notice("connected", self._link.address))
        for tick in [kept for kept in self._kept if kept.number > reached] + [*self._unanswered]:
            self._send_tick(tick)
        for ref, request in self._requests.items():
            self._send(request.op, request.body, ref=ref)

    def _ticked(self, reply: Reply) -> None:
        if self._unanswered and reply.body.number(CommandsField.TICK) == self._unanswered[0].number:
            tick = self._unanswered.popleft()
            tick.version = reply.body.data(CommandsField.VERSION)
            self._kept.append(tick)
            self._kept_bytes += tick.size()
            self._answered, self._pause = tick.number, FIRST_PAUSE
            self._deliver(reply)
        self._durable = max(self._durable, reply.body.number(CommandsField.DURABLE))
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
