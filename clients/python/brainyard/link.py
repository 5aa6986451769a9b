"""One connection that carries frames, and never blocks but in wait()."""
import selectors
import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, wait

CHUNK = 1 << 16
LONGEST_REPLY = 1 << 30  # Also tells a JSON or HTTP peer from a frame.
WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.strip().rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ValueError(f"expected HOST:PORT, not {address!r}")
    return host.strip("[]"), int(port)


class Link:
    def __init__(self, address: str, tls: ssl.SSLContext | None, timeout: float, certified: str) -> None:
        """The server's certificate must be for the host of the address `certified`."""
        self.address = address
        self._certified = certified
        self.last_activity = time.monotonic()
        self._unsent: deque[memoryview] = deque()
        self._preamble = b"BRNY"
        self._has_written = False
        self._unread = bytearray()
        self._dialled: Future[socket.socket] = Future()
        # Looking up a name blocks, so a thread makes the connection.
        threading.Thread(target=self._dial, args=(tls, timeout), daemon=True).start()

    def _dial(self, tls: ssl.SSLContext | None, timeout: float) -> None:
        try:
            host, port = split_address(self.address)
            made = socket.create_connection((host, port), timeout)
            made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if tls:
                made = tls.wrap_socket(made, server_hostname=split_address(self._certified)[0])
            made.setblocking(False)
            self._dialled.set_result(made)
        except (OSError, ValueError) as error:
            self._dialled.set_exception(error)

    def send(self, *parts: bytes) -> None:
        length = sum(map(len, parts)).to_bytes(4, "big")
        self._unsent.append(memoryview(b"".join([self._preamble, length, *parts])))
        self._preamble = b""

    def flush(self) -> None:
        try:
            while self._unsent and self._dialled.done():
                sent = self._dialled.result().send(self._unsent[0][:CHUNK])
                # A dead server's socket takes small writes too, so they show no life.
                if not self._has_written or len(self._unsent[0]) > CHUNK:
                    self.last_activity, self._has_written = time.monotonic(), True
                self._unsent[0] = self._unsent[0][sent:]
                if not self._unsent[0]:
                    self._unsent.popleft()
        except WOULD_BLOCK:
            pass

    def receive(self) -> Iterator[bytes]:
        """The frames that have arrived. Raises OSError or ValueError once the connection is of no use."""
        while self._dialled.done():
            try:
                chunk = self._dialled.result().recv(CHUNK)
            except WOULD_BLOCK:
                return
            if not chunk:
                raise ConnectionError("the server closed the connection")
            self.last_activity = time.monotonic()
            self._unread += chunk
            while len(self._unread) >= (end := 4 + int.from_bytes(self._unread[:4], "big")):
                frame = bytes(self._unread[4:end])
                del self._unread[:end]
                yield frame
            if end > LONGEST_REPLY:
                raise ValueError("the answer is not in brainyard's protocol")

    def wait(self, seconds: float) -> None:
        if not self._dialled.done():
            wait([self._dialled], seconds)
        elif not self._dialled.exception():
            events = selectors.EVENT_READ | (selectors.EVENT_WRITE if self._unsent else 0)
            with selectors.DefaultSelector() as selector:
                selector.register(self._dialled.result(), events)
                selector.select(seconds)

    def close(self) -> None:
        self._dialled.add_done_callback(_hang_up)


def _hang_up(dialled: Future[socket.socket]) -> None:
    if not dialled.exception():
        dialled.result().close()
