"""What tests of a cluster start on loopback: Redis, HAProxy, and relays that can be cut.

REDIS_SERVER names another program than redis-server, such as valkey-server.
"""
import contextlib
import os
import re
import shutil
import socket
import subprocess
import threading

from harness import PATIENCE, REPOSITORY, Client, environment, wait_for
from resending import Refused

REDIS_SERVER = os.environ.get("REDIS_SERVER", "redis-server")
PASSWORD = "open-sesame"
# Seconds. A call to Redis times out after a third of the lease, which must outlast a busy machine's pause.
SHORT_LEASE = 8


class Relay:
    """A loopback port that leads to `target`. While it is cut, bytes wait in it, as in a broken network."""

    def __init__(self, target=None):
        self.target = target  # A port, or the path of a Unix socket.
        self.passing = threading.Event()
        self.passing.set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.carry, args=[self.listener.accept()[0]], daemon=True).start()

    def carry(self, near):
        self.passing.wait()
        target = self.target
        is_port = isinstance(target, int)
        with near, socket.socket(socket.AF_INET if is_port else socket.AF_UNIX) as far:
            if not target or far.connect_ex(("127.0.0.1", target) if is_port else target) != 0:
                return
            for link in [near, far] if is_port else [near]:
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=self.copy, args=[far, near], daemon=True)
            back.start()
            self.copy(near, far)
            back.join()

    def copy(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.passing.wait()
                sink.sendall(data)
        self.passing.wait()
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        self.passing.clear()

    def mend(self):
        self.passing.set()

    def close(self):
        self.target = None
        self.mend()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


class Redis:
    """Redis on the shipped settings and a Unix socket. Servers reach it through relays, which outlast it."""

    def __init__(self, folder, *settings):
        self.folder = folder / "redis"
        self.folder.mkdir()
        self.path = str(self.folder / "socket")
        self.settings = [REPOSITORY / "docker/kubernetes/redis.conf"]
        self.settings += ["--port", 0, "--unixsocket", "socket", "--bind", "127.0.0.1"]
        self.settings += ["--requirepass", PASSWORD, "--logfile", "log", *settings]
        self.start()

    def start(self):
        self.process = subprocess.Popen([REDIS_SERVER, *map(str, self.settings)], cwd=self.folder)

        def answers():
            with contextlib.suppress(OSError, RuntimeError):
                return self.process.poll() is not None or self.ask("DBSIZE") is not None

        wait_for(answers, "Redis")
        if self.process.poll() is not None:
            raise ChildProcessError((self.folder / "log").read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def ask(self, *words, database=0):
        with socket.socket(socket.AF_UNIX) as link, link.makefile("rb") as reader:
            link.settimeout(PATIENCE)
            link.connect(self.path)
            for one in [("AUTH", PASSWORD), ("SELECT", database), words]:
                parts = [word if isinstance(word, bytes) else str(word).encode() for word in one]
                link.sendall(
                    b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(p), p) for p in parts)
                )
                reply = self.read(reader)
            return reply

    def read(self, reader):
        line = reader.readline()
        kind, rest = line[:1], line[1:-2]
        if kind in (b"-", b""):
            raise RuntimeError(line)
        if kind == b"+":
            return rest
        if kind == b":":
            return int(rest)
        if kind == b"*":
            return [self.read(reader) for _ in range(int(rest))]
        return reader.read(int(rest) + 2)[:-2] if int(rest) >= 0 else None

    def listen(self, setting="port"):
        """Has it take a free loopback port as well, and gives that."""

        def attempt():
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            with contextlib.suppress(RuntimeError):
                return self.ask("CONFIG", "SET", setting, port) and port

        return wait_for(attempt, "a free port")

    def settle(self, prefix="brainyard:", database=0):
        """Spares a test the wait that a new Redis brings."""
        run = re.search(rb"master_replid:(\w+)", self.ask("INFO", "replication"))[1]
        self.ask("HSET", prefix + "store", "format", 1, "run", run, "settled", 0, database=database)


class Balancer:
    """HAProxy on the shipped configuration. `places` are three pairs of relays, to both ports."""

    def __init__(self, folder, places):
        with socket.create_server(("127.0.0.1", 0)) as listener, open(folder / "haproxy.log", "w") as log:
            self.port = listener.getsockname()[1]
            settings = {
                "GAMES_BIND": f"fd@{listener.fileno()}",
                "CHECK_INTERVAL": "300ms",
                "MAX_GAMES": "100",
            }
            for number, (game, admin) in enumerate(places, 1):
                settings[f"AI_{number}"] = f"127.0.0.1:{game.port}"
                settings[f"AI_{number}_ADMIN_PORT"] = str(admin.port)
            program = shutil.which("haproxy", path=os.environ["PATH"] + ":/usr/sbin") or "haproxy"
            self.process = subprocess.Popen(
                [program, "-db", "-f", REPOSITORY / "docker/haproxy.cfg"],
                env=environment(settings),
                pass_fds=[listener.fileno()],
                stdout=log,
                stderr=log,
            )

    def close(self):
        self.process.kill()
        self.process.wait()


class Player:
    """Keeps a game going through one address, reconnecting as a client library would."""

    def __init__(self, game, port, silence=PATIENCE):
        self.game = game
        self.port = port
        self.silence = silence
        self.connected = False
        self.refusals = set()

    def attempt(self):
        """Takes one step, or connects. Gives whether it worked."""
        try:
            if self.connected:
                self.game.step()
            else:
                self.close()
                # A first `open` that was given up on could arrive after the next, and take the world from it.
                silence = self.silence if self.game.epoch else PATIENCE
                link = socket.create_connection(("127.0.0.1", self.port), silence)
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.game.connect(Client(link))
                link.settimeout(self.silence)
            self.connected = True
        except Refused as refusal:
            self.connected = False
            if refusal.code not in ("moved", "draining", "unavailable"):
                raise
            self.refusals.add(refusal.code)
        except OSError:
            self.connected = False
        return self.connected

    def play(self, ticks):
        goal = self.game.applied + ticks
        while self.game.applied < goal:
            wait_for(self.attempt, f"world {self.game.world} to go on")

    def close(self):
        if self.game.client:
            self.game.client.close()
