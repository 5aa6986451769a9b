"""A game server for bots, whose behaviour each test writes, and a project with an adapter for it."""
import json
import socketserver
import subprocess
import threading
from types import SimpleNamespace

from harness import BRAINYARD, PATIENCE, ProjectTest, command, environment, node, tree, wait_for

# JSON lines. An answer has `id`, and any of `fail`, `error` and `values`. Others have `set` or `event`.
ADAPTER = """local swarm = require "swarm"
local adapter = { framing = { delimiter = "\\n" } }
function adapter.connect(bot)
  bot:send(swarm.to_json { hello = bot.id, tree = bot.tree })
end
function adapter.command(bot, args, action)
  bot:send(swarm.to_json { id = action.id, name = action.name, args = args })
end
function adapter.receive(bot, packet)
  local message = swarm.from_json(packet)
  for key, value in pairs(message.set or {}) do bot:set(key, value) end
  if message.event then bot:event(message.event, message.data) end
  local action = message.id and bot:action(message.id)
  if not action then return end
  if message.error then return action:error(message.error, message.detail) end
  if message.fail then return action:fail() end
  action:succeed(unpack(message.values or {}))
end
"""

# Sends packets of many sizes without waiting, and checks that each comes back whole and in order.
ECHOES = """local sent = {}
for index = 1, 30 do
  sent[index] = swarm.random_bytes(index %% 10 == 0 and %d or index)
  bot:send(sent[index])
end
for index = 1, 30 do assert(bot:next_packet() == sent[index], "a packet came back changed") end
swarm.count("echoed", 30)"""

# Wraps a starter's adapter, to tell when all so many bots have started and one has sent that command.
WATCHED = """local adapter = require "adapter"
local start, command, started = adapter.start, adapter.command, 0
function adapter.start(bot)
  local ok, problem = pcall(start, bot)
  started = started + 1
  if not ok then error(problem, 0) end
end
local commands = adapter.commands or {}
adapter.commands = nil
function adapter.command(bot, args, action)
  (commands[action.name] or command)(bot, args, action)
  if started == %d and action.name == "%s" then print "has played" end
end
return adapter"""


def awaited(action, **rest):
    return command(action, **{"await": True}, **rest)


def once(*steps):
    """A tree that takes the steps and then does nothing more."""
    return node("Sequence", *steps, node("Wait", time=1e6))


class Player(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.heard = []
        self.server.players.append(self)
        try:
            self.server.play(self)
        except ConnectionError:
            pass

    def messages(self):
        for line in self.rfile:
            self.heard.append(json.loads(line))
            yield self.heard[-1]

    def send(self, **message):
        self.wfile.write(json.dumps(message).encode() + b"\n")

    def actions(self):
        return [message["name"] for message in self.heard if "name" in message]


def answer_everything(player):
    for message in player.messages():
        if "id" in message:
            player.send(id=message["id"])


class MockGame(socketserver.ThreadingTCPServer):
    request_queue_size = 256

    def __init__(self, play):
        super().__init__(("127.0.0.1", 0), Player)
        self.play, self.players = play, []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def close(self):
        """Returns once every connection has been read to its end."""
        self.shutdown()
        self.server_close()


class BotTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.adapter()
        self.brain(awaited("ping"))
        self.scenario()

    def adapter(self, more=""):
        self.write("adapter.lua", ADAPTER + more + "\nreturn adapter\n")

    def brain(self, root, name="bot"):
        self.write(f"trees/{name}.json", tree(root))

    def scenario(self, bots=1, seconds=1000, **fields):
        usual = {"adapter": "adapter.lua", "mix": [{"tree": "bot"}], "hz": 50, "timeout": PATIENCE}
        usual["stages"] = [{"seconds": 0, "bots": bots}, {"seconds": seconds}]
        self.write("scenario.json", {**usual, **fields})

    def game(self, play=answer_everything):
        game = MockGame(play)
        self.addCleanup(game.close)
        return game

    def running(self, server):
        self.addCleanup(server.close)
        return server

    def script(self, game, start, *flags, hooks="", **scenario):
        """Each bot runs the Lua as its `start`, and then leaves. Gives the report, and what was printed."""
        self.write(
            "adapter.lua",
            f"""local swarm = require "swarm"
            local function say(...) print("says", ...) end
            local adapter = {{ start = function(bot) {start}\n end }}
            {hooks}
            local start = adapter.start
            function adapter.start(bot)
              local ok, problem = pcall(start, bot)
              bot:after(0.001, function() say "ended" end)
              if not ok then say "ended" error(problem, 0) end
            end
            return adapter""",
        )
        self.brain(once())
        self.scenario(**scenario)
        bots = scenario.get("bots", 1)
        report = self.play_until(game, lambda: self.log().count("says ended") >= bots, *flags)
        said = [line.split("says ", 1)[1] for line in self.log().splitlines() if "says " in line]
        return report, [line for line in said if line != "ended"]

    def words(self, game, *flags):
        return ["swarm", "--target", game.address, "--scenario", "scenario.json", "--json", *map(str, flags)]

    def play(self, game, *flags, status=0):
        """Runs the scenario to its end, and gives the report."""
        return json.loads(self.brainyard(*self.words(game, *flags), status=status).stdout)

    def start(self, game, *flags, **popen):
        with (self.folder / "log").open("wb") as log:
            swarm = subprocess.Popen(
                [BRAINYARD, *self.words(game, *flags)],
                cwd=self.folder,
                env=environment(),
                stdout=subprocess.PIPE,
                stderr=log,
                **popen,
            )
        self.addCleanup(swarm.__exit__, None, None, None)
        self.addCleanup(swarm.kill)
        return swarm

    def log(self):
        return (self.folder / "log").read_text()

    def interrupt(self, swarm):
        swarm.terminate()
        output = swarm.communicate(timeout=PATIENCE)[0]
        self.assertEqual(swarm.returncode, 1, self.log())
        return json.loads(output)

    def play_until(self, game, condition, *flags):
        """Runs the scenario until the condition holds, however slow the machine, and gives the report."""
        swarm = self.start(game, *flags)
        wait_for(lambda: self.assertIsNone(swarm.poll(), self.log()) or condition(), "the bots")
        return self.interrupt(swarm)


class StarterTest(BotTest):
    def play_starter(self, kind, target, *flags, bots=3, seconds=None, until=None, change=str):
        """Plays for so many seconds, or until every bot has started and one has sent the command `until`."""
        self.brainyard("init", "--bots", kind, "bots")
        self.brainyard("check", "--strict", "--trees", "bots/trees")
        adapter = self.folder / "bots/adapter.lua"
        adapter.write_text(change(adapter.read_text()))
        game = SimpleNamespace(address=target)
        flags = [*flags, "--scenario", "bots/scenario.json", "--bots", bots, "--timeout", PATIENCE]
        if seconds:
            report = self.play(game, *flags, "--seconds", seconds)
        else:
            self.write("bots/watched.lua", WATCHED % (bots, until))
            scenario = json.loads((self.folder / "bots/scenario.json").read_text())
            stages = [{"seconds": 0, "bots": bots}, {"seconds": 1000}]
            self.write("bots/scenario.json", {**scenario, "adapter": "watched.lua", "stages": stages})
            report = self.play_until(game, lambda: "has played" in self.log(), *flags)
        self.assertEqual(report["errors"], {})
        return report


def error_counts(report):
    return {kind: error["count"] for kind, error in report["errors"].items()}


def action_counts(report):
    return {name: action["count"] for name, action in report["actions"].items()}


def missed(report):
    return [f"{check['subject']}: {check['rule']}" for check in report["checks"] if not check["passed"]]
