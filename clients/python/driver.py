"""Drives the Python client for the scenario suite. clients/scenarios/README.md has the protocol."""
import ssl
import sys
from collections.abc import Callable, Iterator
from typing import Any

from brainyard import AgentSummary, Answer, Batch, Column, Command, Notice, World, WorldError
from hunt import hunt
from notation import read_value, write_value

Words = Iterator[str]


def print_command(command: Command, kind: str = "command") -> None:
    print(kind, command.agent, command.action, command.id or 0, write_value(command.args))


def print_notice(notice: Notice) -> None:
    print("notice", notice.code, "-" if notice.agent is None else notice.agent, *notice.message.splitlines())


def show_listed(agents: list[AgentSummary]) -> str:
    rows = [[one.agent, one.tree, [[c.id, c.action, c.args] for c in one.awaiting]] for one in agents]
    return "listed " + write_value(rows)


def optional(word: str) -> str | None:
    return None if word == "-" else word


def read_column(kind: str, words: Words) -> Column:
    if kind == "unset":
        unset = read_value(words)
        return read_column(next(words), words).unset(unset)
    if kind == "texts":
        return Column.texts(read_value(words), read_value(words))
    make: Callable[..., Column] = getattr(Column, kind.replace("floats", "numbers"))
    return make(int(next(words)), read_value(words)) if "point" in kind else make(read_value(words))


def read_columns(words: Words) -> dict[str, Column]:
    return {key: read_column(next(words), words) for key in words}


def print_batch(batch: Batch, asked: list[tuple[str, str]]) -> None:
    lists: list[Any] = [batch.agents, batch.command_ids or ()]
    for kind, key in asked:
        lists.append(batch.points(key, int(kind[-1])) if "points" in kind else getattr(batch, kind)(key))
    print("batch", batch.action, write_value([[*items] for items in lists]))


class Driver:
    def __init__(self) -> None:
        self.world: World
        self.asked: list[tuple[Answer[Any], Callable[[Any], str]]] = []

    def open(self, name: str, settings: dict[str, str]) -> None:
        readers: dict[str, Callable[[str], Any]] = {"addresses": str, "token": str, "timeout": float}
        authority = settings.pop("ca", None)
        options = {key: readers.get(key, int)(value) for key, value in settings.items()}
        if hasattr(self, "world"):
            self.world.close()
        if authority:
            options["tls"] = ssl.create_default_context(cafile=authority)
        world = self.world = World(name, **options)
        world.on_command = print_command
        world.on_cancel = lambda cancel: print("cancel", cancel.agent, cancel.id)
        world.on_notice = print_notice

        @world.on("vanish")
        def vanish(command: Command) -> None:
            print_command(command, "handled")
            world.despawn(command.agent)

    def obey(self, verb: str, words: Words) -> str | None:
        if verb == "open":
            self.open(next(words), dict(word.split("=", 1) for word in words))
            return None
        world = self.world
        match verb:
            case "spawn":
                agent, tree, group, every = int(next(words)), next(words), next(words), int(next(words))
                world.spawn(agent, tree, read_value(words), group=optional(group) or "", every=every)
            case "import":
                world.import_brain(int(next(words)), read_value(words))
            case "despawn" | "forget":
                getattr(world, verb)(int(next(words)))
            case "control":
                world.control(int(next(words)), **{next(words): read_value(words)})
            case "set" | "overwrite":
                getattr(world, verb)(int(next(words)), next(words), read_value(words))
            case "shared":
                world.set_shared(next(words), read_value(words))
            case "entity":
                world.set_entity(int(next(words)), next(words), read_value(words))
            case "result":
                world.result(int(next(words)), int(next(words)), read_value(words), read_value(words))
            case "emit":
                to, among = optional(next(words)), optional(next(words))
                sent = world.emit(next(words), read_value(words), agent=int(to) if to else None, group=among)
                return write_value(sent)
            case "tick":
                return write_value(world.tick(float(next(words))))
            case "step":
                world.step(float(next(words)))
            case "ignore":
                world.on_command = None
            case "poll" | "close":
                getattr(world, verb)()
            case "export":
                brains = world.export(map(int, words))
                self.asked.append((brains, lambda brains: "exported " + write_value(brains)))
            case "list":
                self.asked.append((world.list(), show_listed))
            case "destroy":
                self.asked.append((world.destroy(), lambda _: "destroyed"))
            case "failure":
                return world.failure.code if world.failure else "-"
            case "set_many" | "set_entities":
                getattr(world, verb)(read_value(words), read_columns(words))
            case "emit_many":
                return write_value(world.emit_many(next(words), read_value(words), read_columns(words)))
            case "result_many":
                agents, ids, successes = read_value(words), read_value(words), read_value(words)
                world.result_many(agents, ids, successes, [read_column(kind, words) for kind in words])
            case "on_many":
                action, asked = next(words), [*zip(words, words)]
                world.on_many(action)(lambda batch: print_batch(batch, asked))
            case "hunt":
                return hunt(world, *map(int, words))
            case _:
                sys.exit(f"unknown request {verb}")
        return None

    def print_answers(self) -> None:
        while self.asked and self.asked[0][0].done():
            answer, show = self.asked.pop(0)
            try:
                print(show(answer.result()))
            except WorldError as error:
                print("failed", error.code)


def main() -> None:
    driver = Driver()
    for line in sys.stdin:
        words = iter(line.rstrip("\n").split(" "))
        try:
            driver.print_answers()
            answer = driver.obey(next(words), words)
            print(f"ok {answer}" if answer else "ok", flush=True)
        except (TypeError, ValueError, WorldError) as error:
            print("refused", error, flush=True)


if __name__ == "__main__":
    main()
