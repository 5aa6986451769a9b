"""`brainyard arena`: its player protocol and rules, and the bots that ship to play it."""
import json
import math
import signal
import socket
import struct
import subprocess

from harness import BRAINYARD, PATIENCE, REPOSITORY, ProjectTest, command, environment, tree, wait_for
from mock_game import missed

JOIN, MOVE, ATTACK, STOP, PING = range(1, 6)
ANSWER, WELCOME, ENDED, VIEW, HIT, DIED, RESPAWNED, GOODBYE = range(128, 136)
DONE, STARTED, INTERRUPTED, UNREACHABLE, NO_TARGET, OUT_OF_REACH, NOT_READY, DEAD = range(8)
SCENARIO = REPOSITORY / "bots/arena/scenario.json"


class Player:
    """Written from docs/reference/arena.md."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.reader, self.sequence = self.socket.makefile("rb"), 0

    def send(self, kind, layout="", *fields):
        self.sequence += 1
        packet = struct.pack(">BI" + layout, kind, self.sequence, *fields)
        self.socket.sendall(struct.pack(">H", len(packet)) + packet)

    def next(self, kind):
        """Skips packets of other kinds."""
        for _ in range(PATIENCE * 4):
            packet = self.reader.read(*struct.unpack(">H", self.reader.read(2)))
            if packet[0] == kind:
                return packet[1:]
        raise AssertionError(f"no packet of type {kind} came")

    def outcome(self, kind=ANSWER):
        return struct.unpack(">IB", self.next(kind))[1]

    def ask(self, *request):
        self.send(*request)
        return self.outcome()

    def join(self):
        self.send(JOIN, "B", 1)
        _, self.id, self.width, self.height, *self.at, self.hp = struct.unpack(">IIHHffH", self.next(WELCOME))
        return self

    def look(self):
        """The ids in a view that was made after this call."""
        self.ask(PING)
        view = self.next(VIEW)
        *self.at, self.hp, count = struct.unpack(">ffHB", view[:11])
        return [body[0] for body in struct.iter_unpack(">IBffH", view[11 : 11 + 15 * count])]


class ArenaTest(ProjectTest):
    def arena(self, *flags):
        words = [BRAINYARD, "arena", "--players", "127.0.0.1:0", *map(str, flags)]
        self.process = subprocess.Popen(
            words,
            cwd=self.folder,
            env=environment({"TMPDIR": str(self.folder)}),
            stdout=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(self.process.__exit__, None, None, None)
        self.addCleanup(self.process.kill)
        self.address = self.process.stdout.readline().split()[1].removeprefix("players=")

    def close_arena(self):
        self.process.send_signal(signal.SIGTERM)
        total = self.process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(self.process.returncode, 0)
        return {name: int(count) for name, count in (word.split("=") for word in total.split()[1:])}

    def connect(self):
        player = Player(int(self.address.split(":")[1]))
        self.addCleanup(player.socket.close)
        self.addCleanup(player.reader.close)
        return player

    def player_near(self, place, reach=2):
        """Joins until the arena puts a player there, which is quicker than walking."""
        while True:
            player = self.connect().join()
            if math.dist(player.at, place) <= reach:
                return player
            player.reader.close()
            player.socket.close()


class Protocol(ArenaTest):
    def test_a_bad_packet_ends_only_its_own_connection_and_says_why(self):
        self.arena("--monsters", 0)
        bystander = self.connect().join()
        self.assertEqual((bystander.width, bystander.height, bystander.hp), (256, 128, 100))
        for packet, reason in [
            (b"\0\5\5\0\0\0\1", "join comes first"),
            (b"\0\6\1\0\0\0\1\2", "speaks version 1"),
            (b"\0\5\x63\0\0\0\1", "no request has that type"),
            (b"\0\2\2\0", "another length"),
            (b"GET / HTTP/1.1\r\n", "no request has that length"),
        ]:
            player = self.connect()
            player.socket.sendall(packet)
            self.assertIn(reason, player.next(GOODBYE).decode())
            self.assertEqual(player.reader.read(), b"")
        for x, y in [(math.nan, 1), (-1, 1), (math.inf, 1), (256, 1), (11, 10)]:
            self.assertEqual(bystander.ask(MOVE, "ff", x, y), UNREACHABLE)
        self.assertEqual(bystander.ask(ATTACK, "I", bystander.id), NO_TARGET)
        self.assertEqual(self.close_arena()["joined"], 1)

    def test_a_wall_blocks_sight_and_shots_until_a_player_walks_around_it(self):
        self.arena("--tiles", 1, "--monsters", 0)
        west, east = self.player_near((9, 8), 1), self.player_near((13, 8), 1)
        west.look()
        self.assertEqual((west.look(), west.ask(ATTACK, "I", east.id)), ([], OUT_OF_REACH))
        west.send(MOVE, "ff", 60, 30)
        west.send(STOP)
        self.assertEqual([west.outcome(), west.outcome(), west.outcome(ENDED)], [STARTED, DONE, INTERRUPTED])
        self.assertEqual((west.ask(MOVE, "ff", 13, 7), west.outcome(ENDED)), (STARTED, DONE))
        self.assertEqual((west.look(), west.at), ([east.id], [13, 7]))
        self.assertEqual(west.ask(ATTACK, "I", east.id), DONE)
        self.assertEqual(struct.unpack(">IHH", east.next(HIT)), (west.id, 10, 90))

    def test_monsters_on_another_server_kill_a_player_who_then_respawns(self):
        self.write("trees/monster.json", tree(command("attack", params={"damage": 60})))
        server = self.serve()
        self.arena("--connect", server.address, "--world", "pit", "--tiles", 1, "--monsters", 1000)
        player = self.connect().join()
        self.assertLess(struct.unpack(">I", player.next(DIED))[0], 1000)
        player.next(RESPAWNED)
        wait_for(lambda: server.status()["agents"] == 1000, "the monsters")
        self.assertGreaterEqual(self.close_arena()["players_slain"], 1)

    def test_it_sends_only_positions_and_health_with_wide_ids_and_the_brains_find_the_player(self):
        self.write("trees/my.game.json", {"space": {"position": "pos"}})
        bite = command("attack", params={"damage": 1}, bind={"target": "nearest(2) or 0"})
        self.write("trees/arena/monster.json", tree(bite))
        server = self.serve()
        self.arena("--connect", server.address, "--senses", "brains", "--tiles", 1, "--monsters", 1000)
        attacker = struct.unpack(">I", self.connect().join().next(HIT)[:4])[0]
        words = "ctl", "inspect", "arena", 10**19 + attacker, "--json", "--admin", server.admin_address
        self.assertEqual(set(json.loads(self.brainyard(*words).stdout)["vars"]), {"hp", "pos"})

    def test_bosses_are_refused_where_the_game_finds_targets(self):
        words = "arena", "--players", "127.0.0.1:0", "--senses", "game", "--bosses", 1
        done = self.brainyard(*words, env={"TMPDIR": str(self.folder)}, status=1)
        self.assertIn("--senses brains", done.stderr)


class Bots(ArenaTest):
    """tests/bench/bots does the same with 10,000 bots for a minute."""

    def play(self, *flags):
        self.arena("--tiles", 2, "--monsters", 20, *flags)
        words = ["--target", self.address, "--scenario", SCENARIO, "--bots", 100, "--seconds", 3]
        words += ["--timeout", PATIENCE, "--report-json", "report.json"]
        done = self.brainyard("swarm", *words, status=None)
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual(done.returncode, 0 if report["passed"] else 1, done.stderr)
        self.assertEqual(report["errors"], {})
        total = self.close_arena()
        self.assertEqual((total["joined"], total["requests"]), (100, report["total"]["count"] - 100))
        return report

    def test_bots_play_the_arena_and_pass_any_threshold_that_the_machine_can_meet(self):
        report = self.play()
        self.assertLessEqual({"join", "move", "attack"}, set(report["actions"]))
        total, attack = report["total"]["latency_ms"], report["actions"]["attack"]["latency_ms"]
        passed = {
            "all actions: p99 at most 100 ms": total["p99"] <= 100,
            "all actions: p99.9 at most 250 ms": total["p999"] <= 250,
            "attack: p99.9 at most 250 ms": attack["p999"] <= 250,
        }
        self.assertEqual(missed(report), [rule for rule in passed if not passed[rule]])
        patient = {
            "stages": {"seconds": 1, "bots": 1},
            "mix": {"tree": "any"},
            "thresholds": {"max_ms": 60000},
        }
        self.brainyard("report", "report.json", "--scenario", self.write("patient.json", patient))

    def test_a_stall_of_half_a_second_shows_in_the_percentiles_and_fails_the_run(self):
        # While bots are joining. Later, how many actions fall due in the stall is left to the game's luck.
        report = self.play("--stall", 0.5, "--stall-after", 0)
        self.assertGreater(report["total"]["latency_ms"]["p99"], 300)
        self.assertIn("all actions: p99.9 at most 250 ms", missed(report))
