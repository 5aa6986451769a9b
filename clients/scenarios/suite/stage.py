"""What each scenario starts from: the suite's brains, and ways to start a server, a tap and a game."""
import functools
import signal
import socket
import subprocess

from fight import BareGame, Fight
from game import Game, Refused
from harness import ProjectTest, command, freeze, node, tree
from tap import Tap

SEED = 2**64 - 5
AWAIT = {"await": True}


def listen():
    return node("Sequence", node("Event", name="hit", output=["data"]), command("ouch", input=["data"]))


TREES = {
    "echo": command("echo", input=["x"]),
    "keys": command("keys", input=["a", "b", "c"]),
    "vanisher": node("Sequence", command("vanish"), command("after")),
    "walker": node(
        "Selector",
        node(
            "ReactiveSequence",
            node("Check", value="going"),
            node(
                "Sequence",
                command("walk", input=["to"], output=["steps"], **AWAIT),
                command("arrived", input=["steps"]),
            ),
        ),
        command("sit"),
    ),
    "listener": listen(),
    "hearer": node("Sequence", listen(), listen(), listen()),
    "watcher": node("Watch"),
    "counter": node("Count"),
    "faulty": node("Fault"),
    "fighter": node(
        "ReactiveSelector",
        node("Sequence", node("Event", name="hit", output=["by"]), command("flinch", input=["by"])),
        node("Sequence", node("Check", value="dist <= 2"), node("Cooldown", node("Swing"), duration=2)),
        command("chase", input=["target"], **AWAIT),
    ),
}
SCRIPT = """
brainyard.task("Watch", function(bb)
  bb:emit("seen", { night = bb:get("world.night"), hp = bb:entity(bb:get("target"), "hp") })
end)
brainyard.task("Count", function(bb)
  bb:set("n", bb:get("n", 0) + 1)
  bb:emit("count", { n = bb:get("n") })
end)
brainyard.task("Fault", function() error("out of cheese") end)
brainyard.task("Swing", function(bb)
  bb:set("rage", bb:get("rage", 0) + %d)
  bb:emit("swing", { damage = bb:random(1, 1000), rage = bb:get("rage") })
  return true
end)
"""


@functools.cache
def rsa_key(name):
    """One for each name, shared by all drivers, as they are slow to make."""
    return subprocess.run(["openssl", "genrsa", "2048"], check=True, capture_output=True).stdout


class Scenario(ProjectTest):
    program = None  # The driver; the runner sets it.
    maxDiff = 4000

    def setUp(self):
        super().setUp()
        for name, root in TREES.items():
            self.write(f"trees/{name}.json", tree(root))
        self.write_script(rage=1)

    def write_script(self, rage):
        self.write("scripts/tasks.lua", SCRIPT % rage)

    def new_game(self, **variables):
        game = Game(self.program, variables)
        self.addCleanup(game.end)
        return game

    def new_tap(self, server=None):
        tap = Tap(server and server.port)
        self.addCleanup(tap.close)
        return tap

    def dead_address(self):
        """A port of our own on which nothing listens."""
        reserved = socket.socket()
        self.addCleanup(reserved.close)
        reserved.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{reserved.getsockname()[1]}"

    def start(self, *flags, **options):
        """Gives a game whose world is being opened through `self.tap` on `self.server`."""
        self.flags = ("--reload", "manual", *flags)
        self.server = self.serve(*self.flags)
        self.tap = self.new_tap(self.server)
        game = self.new_game()
        game.open(**{"addresses": self.tap.address, "timeout": 600, **options})
        return game

    def crash(self, *flags):
        """Kills the server with SIGKILL, and starts another behind the same tap."""
        self.tap.port = None  # Another scenario's server may get this port.
        self.server.kill()
        self.tap.cut()
        self.server = self.serve(*self.flags, *flags)
        self.tap.port = self.server.port

    def stall(self, server):
        freeze(server.process)
        self.addCleanup(server.process.send_signal, signal.SIGCONT)

    def assert_ends(self, game, code):
        with self.assertRaises(Refused):
            game.step()
        game.await_notice(code)
        self.assertEqual([game.call("failure"), game.tick(), game.codes().count(code)], [code, False, 1])
        self.assertEqual(game.take(), [])


class FightScenario(Scenario):
    def assert_undisturbed(self, fight):
        expected = Fight(BareGame(self.serve("--state", "none"), SEED)).play(len(fight.history)).history
        kinds = {getattr(one, "action", "cancel") for commands in expected for one in commands}
        self.assertEqual(kinds, {"chase", "cancel", "swing", "flinch"})
        self.assertEqual(fight.history, expected)
