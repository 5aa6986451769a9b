"""A game that plays through a client's driver."""
import queue
import subprocess
import threading
from collections import namedtuple

from harness import PATIENCE, environment, wait_for
from notation import read_value, write_value

Command = namedtuple("Command", "agent action args id", defaults=({}, 0))
Batch = namedtuple("Batch", "action agents ids args")
Cancel = namedtuple("Cancel", "agent id")
Notice = namedtuple("Notice", "code agent message")


class Refused(Exception):
    """The client raised an error."""


def word(optional):
    return "-" if optional is None else optional


def column(kind, *parts):
    """The words of a column. Its parts are lists, a width, or the column that `unset` applies to."""
    return " ".join([kind, *(write_value(part) if isinstance(part, list) else str(part) for part in parts)])


def keyed(columns):
    return [part for entry in columns.items() for part in entry]


class Game:
    def __init__(self, program, variables=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([program], env=environment(variables), **pipes)
        self.time = 0
        self.commands, self.handled, self.notices, self.answers = [], [], [], []
        self.lines = queue.SimpleQueue()
        self.reader = threading.Thread(target=self.read_lines, daemon=True)
        self.reader.start()

    def read_lines(self):
        for line in self.process.stdout:
            self.lines.put(line.rstrip("\n"))
        self.lines.put(None)

    def end(self):
        self.process.stdin.close()
        try:
            status = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.reader.join()
            self.process.stdout.close()
        assert status == 0, f"the driver ended with status {status}"

    def call(self, *words, patience=PATIENCE):
        request = " ".join(map(str, words))
        print(request, file=self.process.stdin, flush=True)
        while True:
            try:
                line = self.lines.get(timeout=patience)
            except queue.Empty:
                self.process.kill()
                raise AssertionError(f"`{request[:80]}` has not returned; notices: {self.notices}") from None
            assert line is not None, f"the driver ended during `{request[:80]}`"
            kind, _, rest = line.partition(" ")
            if kind == "ok":
                return rest
            if kind == "refused":
                raise Refused(rest)
            self.note(kind, iter(rest.split(" ")))

    def note(self, kind, words):
        if kind in ("command", "handled"):
            agent, action, id = int(next(words)), next(words), int(next(words))
            command = Command(agent, action, read_value(words) or {}, id)
            (self.commands if kind == "command" else self.handled).append(command)
        elif kind == "batch":
            action, (agents, ids, *args) = next(words), read_value(words)
            self.commands.append(Batch(action, agents, ids, args))
        elif kind == "cancel":
            self.commands.append(Cancel(*map(int, words)))
        elif kind == "notice":
            code, agent = next(words), next(words)
            self.notices.append(Notice(code, None if agent == "-" else int(agent), " ".join(words)))
        elif kind in ("exported", "listed"):
            self.answers.append((kind, read_value(words)))
        else:
            assert kind in ("destroyed", "failed"), f"the driver printed {kind} {' '.join(words)}"
            self.answers.append((kind, next(words)))

    def open(self, world="w", **options):
        self.commands, self.notices = [], []
        self.call("open", world, *(f"{name}={value}" for name, value in options.items()))

    def spawn(self, agent, tree, group=None, every=1, **vars):
        self.call("spawn", agent, tree, word(group), every, write_value(vars))

    def despawn(self, agent):
        self.call("despawn", agent)

    def control(self, agent, **fields):
        for name, value in fields.items():
            self.call("control", agent, name, write_value(value))

    def set(self, agent, verb="set", **vars):
        for key, value in vars.items():
            self.call(verb, agent, key, write_value(value))

    def result(self, agent, id, success=True, values=()):
        self.call("result", agent, id, write_value(success), write_value(list(values)))

    def emit(self, name, data=None, agent=None, group=None):
        return self.call("emit", word(agent), word(group), name, write_value(data)) == "t"

    def set_many(self, ids, verb="set_many", **columns):
        self.call(verb, write_value(ids), *keyed(columns))

    def emit_many(self, name, agents, **columns):
        return self.call("emit_many", name, write_value(agents), *keyed(columns)) == "t"

    def result_many(self, agents, ids, successes, *values):
        self.call("result_many", *map(write_value, (agents, ids, successes)), *values)

    def tick(self):
        self.time += 1
        return self.call("tick", self.time) == "t"

    def take(self):
        """The commands since the last call, by agent, since the order between agents is free."""
        commands, self.commands = self.commands, []
        return sorted(commands, key=lambda command: command.agent)

    def step(self):
        self.time += 1
        self.call("step", self.time)
        return self.take()

    def poll_until(self, condition, what):
        def polled():
            self.call("poll")
            return condition()

        wait_for(polled, what)

    def codes(self):
        return [notice.code for notice in self.notices]

    def await_notice(self, code, count=1):
        self.poll_until(lambda: self.codes().count(code) >= count, f"the notice {code}")

    def answer(self):
        self.poll_until(lambda: self.answers, "an answer")
        return self.answers.pop(0)

    def ask(self, *words):
        self.call(*words)
        return self.answer()

    def settle(self):
        """Takes the commands of the ticks in flight: a request's answer comes after theirs."""
        kind, content = self.ask("list")
        assert kind == "listed", (content, self.notices)
        self.call("poll")
        return self.take()
