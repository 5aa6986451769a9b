"""What end-to-end tests share: a project in a temporary folder, the program, a server and its clients.

Run one file with:  BRAINYARD=build/brainyard /usr/bin/python3 -m unittest discover tests/e2e -p test_cli.py
"""
import http.client
import json
import os
import select
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BRAINYARD = str(Path(os.environ.get("BRAINYARD", REPOSITORY / "build" / "brainyard")).resolve())
PATIENCE = 60  # Seconds. Only a failing test waits this long.
BRIEF = 4  # Seconds. For a timeout that a test waits out, and that a busy machine's pause must not use up.


def built_with(sanitizer):
    cache = Path(BRAINYARD).with_name("CMakeCache.txt")
    lines = cache.read_text().splitlines() if cache.exists() else []
    return any(line.startswith("BRAINYARD_SANITIZE:") and sanitizer in line for line in lines)


def wait_for(condition, what="the condition"):
    """Calls `condition` until it gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    pause = 0.002
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 2, 0.05)
    return result


def freeze(process):
    """Sends SIGSTOP, and waits for it: until one thread is scheduled to take the signal, the rest run on."""
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)


def node(name, /, *children, input=None, output=None, **args):
    """A node of the nested dialect. Other keywords are its args."""
    fields = {"name": name, "args": args, "input": input, "output": output, "children": list(children)}
    return {key: value for key, value in fields.items() if value}


def command(action, **rest):
    return node("Command", action=action, **rest)


def tree(root):
    """A tree file's content, with its nodes numbered from 1."""
    count = 0

    def numbered(one):
        nonlocal count
        count += 1
        copy = {"id": count, **one}
        if "children" in one:
            copy["children"] = [numbered(child) for child in one["children"]]
        return copy

    return {"name": "tree", "root": numbered(root)}


def environment(extra=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BRAINYARD_")}
    return {**inherited, **(extra or {})}


class Client:
    """One connection that speaks JSON lines."""

    def __init__(self, link):
        self.socket = link
        self.reader = link.makefile("rb")
        self.ticks = {}

    def send(self, message):
        """Sends a dict as one line, or bytes as they are."""
        self.socket.sendall(message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n")

    def receive(self):
        """The next message, or None once the server has closed the connection."""
        try:
            line = self.reader.readline()
        except ConnectionResetError:
            return None
        return json.loads(line) if line else None

    def ask(self, op, **fields):
        self.send({"op": op, **fields})
        return self.receive()

    def open(self, world="w", **fields):
        reply = self.ask("open", world=world, **fields)
        self.ticks[world] = reply.get("tick", 0)
        return reply

    def tick(self, world="w", **changes):
        """Runs the world's next tick, whose time is its number unless one is given."""
        number = self.ticks[world] + 1
        reply = self.ask("tick", world=world, **{"tick": number, "time": number, **changes})
        if reply and reply["op"] == "commands":
            self.ticks[world] = number
        return reply

    def actions(self, world="w", **changes):
        """Like tick, but gives only the commands' actions, with "cancel" for a cancellation."""
        return [one.get("action", "cancel") for one in self.tick(world, **changes)["commands"]]

    def close(self):
        self.reader.close()
        self.socket.close()


class Server:
    """A running `brainyard serve` on free loopback ports."""

    def __init__(self, folder, flags, env=None, **popen):
        self.log_file = tempfile.NamedTemporaryFile(prefix="brainyard-log-")
        self.clients = []
        words = [BRAINYARD, "serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--threads", "2"]
        self.process = subprocess.Popen(
            words + [str(flag) for flag in flags],
            cwd=folder,
            env=environment(env),
            stdout=subprocess.PIPE,
            stderr=self.log_file,
            **popen,
        )
        printed = select.select([self.process.stdout], [], [], PATIENCE)[0]
        ready = self.process.stdout.readline().decode().split() if printed else []
        if ready[:1] != ["ready"]:
            log = self.log()
            self.kill()
            self.close()
            raise AssertionError(f"the server did not start:\n{log}")
        self.port, self.admin_port = (int(word.rsplit(":", 1)[1]) for word in ready[1:3])
        self.address = f"127.0.0.1:{self.port}"
        self.admin_address = f"127.0.0.1:{self.admin_port}"

    def connect(self, tls=None):
        link = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.clients.append(Client(tls.wrap_socket(link, server_hostname="localhost") if tls else link))
        return self.clients[-1]

    def http(self, method, path, headers=None, body=None, tls=None):
        """Asks the admin port. Gives the status and the body, parsed if it is JSON."""
        if tls:
            link = http.client.HTTPSConnection("127.0.0.1", self.admin_port, timeout=PATIENCE, context=tls)
        else:
            link = http.client.HTTPConnection("127.0.0.1", self.admin_port, timeout=PATIENCE)
        try:
            link.request(method, path, body, headers or {})
            response = link.getresponse()
            text = response.read().decode()
            return (
                response.status,
                json.loads(text) if "json" in response.getheader("Content-Type", "") else text,
            )
        finally:
            link.close()

    def status(self):
        return self.http("GET", "/api/status")[1]

    def metric(self, name):
        """The value of one series, named with its labels as /metrics prints it."""
        lines = self.http("GET", "/metrics")[1].splitlines()
        return next(float(line.rsplit(" ", 1)[1]) for line in lines if line.startswith(name + " "))

    def log(self):
        return Path(self.log_file.name).read_text(errors="replace")

    def wait_for_log(self, text):
        wait_for(lambda: text in self.log(), f"{text!r} in the log")

    def stop(self):
        """Sends SIGTERM and gives the exit status."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        """Stops the server, and fails if it did not end cleanly, as after a sanitizer's report."""
        for client in self.clients:
            client.close()
        try:
            status = self.stop()
        finally:
            self.kill()
            log = self.log()
            self.process.stdout.close()
            self.log_file.close()
        if status not in (0, -signal.SIGKILL):
            raise AssertionError(f"the server ended with status {status}:\n{log[-6000:]}")


class ProjectTest(unittest.TestCase):
    """Each test has `self.folder`, which starts with an empty `trees` in it and is the working folder."""

    def setUp(self):
        temporary = tempfile.TemporaryDirectory(prefix="brainyard-")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        (self.folder / "trees").mkdir()

    def write(self, path, content):
        """Writes bytes, text, or anything else as JSON. Gives the full path."""
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, ensure_ascii=False, indent=1)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def brainyard(self, *words, stdin="", env=None, status=0):
        """Runs the program to its end and checks its exit status, unless `status` is None."""
        done = subprocess.run(
            [BRAINYARD, *map(str, words)],
            cwd=self.folder,
            input=stdin,
            env=environment(env),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout[-2000:] + done.stderr[-6000:])
        return done

    def replies(self, requests, *flags, status=0):
        """Sends requests through `brainyard run` and gives the replies."""
        done = self.brainyard(
            "run", *flags, stdin="".join(json.dumps(one) + "\n" for one in requests), status=status
        )
        return [json.loads(line) for line in done.stdout.split("\n")[:-1]]

    def serve(self, *flags, **options):
        server = Server(self.folder, flags, **options)
        self.addCleanup(server.close)
        return server
