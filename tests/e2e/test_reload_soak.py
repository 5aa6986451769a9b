"""Reloads under load lose nothing. SOAK_RELOADS and SOAK_AGENTS set the size.

Two worlds of that many agents run through the reloads: `brainyard swarm` plays one at 10 Hz and checks every
command, and this test plays one in which each agent counts its ticks and awaits a command. At full size:

SOAK_RELOADS=1000 SOAK_AGENTS=100000 /usr/bin/python3 -m unittest discover tests/e2e -p test_reload_soak.py
"""
import json
import os
import shutil
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness import BRAINYARD, REPOSITORY, ProjectTest, command, environment, node, tree, wait_for

RELOADS = int(os.environ.get("SOAK_RELOADS", 30))
AGENTS = int(os.environ.get("SOAK_AGENTS", 2000))
MIB = 1 << 20

SCRIPT = """
brainyard.task("Count", function(bb)
  bb:set("ticks", bb:get("ticks", 0) + 1)
  if bb:get("world.report") then
    bb:emit("report", { ticks = bb:get("ticks"), mark = bb:get("mark"), bag = bb:get("bag") })
  end
  return "running"
end)
"""


def keeper(action, revision=0):
    """Each revision has another text, and most another number of nodes in front, which renumbers the rest."""
    padding = [node("JustSuccess")] * (revision % 4)
    running = node("Parallel", command(action, **{"await": True}), node("Count"))
    return {**tree(node("Sequence", *padding, running)), "desc": f"revision {revision}"}


def belongings(agent):
    return {"mark": 2**60 + agent, "bag": [f"狼{agent}", agent + 0.5]}


class ReloadSoakTest(ProjectTest):
    def setUp(self):
        super().setUp()
        shutil.copy(REPOSITORY / "trees/bench/skirmish.json", self.folder / "trees")
        self.push(keeper("hold0"))
        # AddressSanitizer would otherwise hold on to 256 MiB of freed memory.
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
        self.server = self.serve(
            "--reload", "manual", "--max-frame-bytes", "1GiB", env={"ASAN_OPTIONS": sanitizer}
        )
        self.game = self.server.connect()
        self.version = self.server.status()["version"]
        self.ticks = self.awaited_id = 0
        self.right_form = None

    def push(self, keeper_tree):
        self.write("trees/keeper.json", keeper_tree)
        self.write("scripts/count.lua", SCRIPT)

    def push_broken(self, revision):
        """The running command changes too, so a version that was taken in part would show."""
        self.push(keeper("never", revision))
        kind = revision // 3 % 5
        if kind == 0:
            self.write("trees/keeper.json", json.dumps(keeper("never"))[:-9])
        elif kind == 1:
            self.write("scripts/count.lua", SCRIPT + "end")
        elif kind == 2:
            self.write("scripts/count.lua", SCRIPT.replace("Count", "Tally"))
        elif kind == 3:
            self.write("trees/keeper.json", tree(node("Check", value="hp <")))
        else:
            (self.folder / "trees/keeper.json").unlink()

    def reload(self, outcome):
        answer = self.server.http("POST", "/api/reload")[1]
        self.assertEqual(answer["outcome"], outcome, answer)
        self.assertEqual(answer["version"] == self.version, outcome == "refused")
        self.version = answer["version"]

    def tick(self, **changes):
        """Gives the reply from its commands on, unparsed."""
        self.ticks += 1
        self.game.send({"op": "tick", "world": "w", "tick": self.ticks, "time": self.ticks, **changes})
        head, found, rest = self.game.reader.readline().partition(b'"commands":')
        self.assertTrue(found, head)
        reply = json.loads(head + b'"commands":[]}')
        self.assertEqual(
            (reply["tick"], reply["version"], reply.get("errors")), (self.ticks, self.version, None)
        )
        return rest

    def commands_of(self, rest):
        reply = json.loads(b'{"commands":' + rest)
        self.assertNotIn("errors", reply)
        return reply["commands"]

    def assert_all_start_anew(self, rest, action):
        """Every agent cancels what it awaited, once, and only then sends `action`, with the next id."""
        old, new = self.awaited_id, self.awaited_id + 1
        self.awaited_id = new
        # Parsing is slow. A reply is right if it differs from a right one only in the expected words.
        form = rest.replace(b'"cancel":%d}' % old, b"OLD").replace(
            b'"%b","id":%d}' % (action.encode(), new), b"NEW"
        )
        if form == self.right_form:
            return
        got = {agent: [] for agent in range(AGENTS)}
        for one in self.commands_of(rest):
            got[one.pop("agent")].append(one)
        wanted = ([{"cancel": old}] if old else []) + [{"action": action, "id": new}]
        for agent, commands in got.items():
            self.assertEqual(commands, wanted, agent)
        self.right_form = form if form.count(b"OLD") == form.count(b"NEW") == AGENTS else None

    def swarm_until(self, finished):
        """A swarm runs for a set time, so one follows another. Gives their reports."""
        words = [BRAINYARD, "swarm", "--connect", self.server.address, "--tree", "skirmish", "--json"]
        words += ["--agents", str(AGENTS), "--ticks", str(max(10, RELOADS // 10))]
        reports = []
        while not finished.is_set():
            done = subprocess.run(words, env=environment(), capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            reports.append(json.loads(done.stdout))
        return reports

    def reload_many_times(self):
        """Gives the server's resident bytes after each reload."""
        action, memory = "hold0", []
        for revision in range(1, RELOADS + 1):
            if revision % 3 == 1:
                action = f"hold{revision}"
                self.push(keeper(action, revision))
                self.reload("live")
                self.assert_all_start_anew(self.tick(), action)
            else:
                if revision % 3 == 2:
                    self.push_broken(revision)
                    self.reload("refused")
                else:
                    self.push(keeper(action, revision))
                    self.reload("live")
                self.assertEqual(
                    self.commands_of(self.tick())[:3], [], f"agents lost their place in reload {revision}"
                )
            memory.append(self.server.metric("brainyard_resident_bytes"))
        return memory

    def test_reloads_lose_no_tick_value_or_cancellation_and_leave_memory_flat(self):
        began = time.monotonic()
        self.game.open()
        spawn = [{"agent": agent, "tree": "keeper", "vars": belongings(agent)} for agent in range(AGENTS)]
        self.assert_all_start_anew(self.tick(spawn=spawn), "hold0")

        finished = threading.Event()
        with ThreadPoolExecutor() as background:
            swarms = background.submit(self.swarm_until, finished)
            try:
                wait_for(lambda: self.server.status()["agents"] == 2 * AGENTS or swarms.done(), "the swarm")
                memory = self.reload_many_times()
            finally:
                finished.set()
        reports = swarms.result()

        kept = {
            one["agent"]: one["args"] for one in self.commands_of(self.tick(shared={"world.report": True}))
        }
        for agent in range(AGENTS):
            self.assertEqual(kept.get(agent), {"ticks": RELOADS + 2, **belongings(agent)})

        fifth = max(RELOADS // 5, 1)
        early, late = statistics.median(memory[fifth : 2 * fifth]), statistics.median(memory[-fifth:])
        print(
            f"\n{RELOADS} reloads under 2 x {AGENTS} agents in {time.monotonic() - began:.0f} s."
            f" Resident MiB: {early / MIB:.1f} in the second fifth, {late / MIB:.1f} in the last,"
            f" {max(memory) / MIB:.1f} at most."
            f" Swarm: {sum(one['ticks'] for one in reports)} ticks with the right commands,"
            f" {sum(one['missed_ticks'] for one in reports)} of them late."
        )
        self.assertLess(late, 1.25 * early + 32 * MIB)
        # The live version, and at most the one before it, which may be on its way out.
        wait_for(lambda: self.server.metric("brainyard_loaded_versions") <= 2, "old versions to be freed")
