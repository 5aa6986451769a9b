"""Servers that share a Redis: who holds a world, handing over, lost data, expiry, and ways to log in."""
import hashlib
import subprocess

from fleet import PASSWORD, SHORT_LEASE, Player, Redis, Relay
from harness import BRIEF, REPOSITORY, wait_for
from resending import AHEAD, Game, Refused, ResendingTest

WORLD_KEY = "brainyard:world:" + hashlib.sha256(b"w").hexdigest()[:32]
RECORDS = ["claim", "checkpoint-a", "checkpoint-b"]
ANY_PORT = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"]


class ClusterTest(ResendingTest):
    def setUp(self):
        super().setUp()
        self.redis = Redis(self.folder, "--appendonly", "no")
        self.addCleanup(self.redis.kill)
        self.redis.settle()

    def relay(self, target=None):
        relay = Relay(target or self.redis.path)
        self.addCleanup(relay.close)
        return relay

    def member(self, *flags):
        """Unless the flags say otherwise, its lease is too long to run out in a test."""
        relay = self.relay()
        url = f"redis://:{PASSWORD}@127.0.0.1:{relay.port}"
        server = self.serve(
            "--state", url, "--lease", 300, "--checkpoint-ticks", 5, "--reload", "manual", *flags
        )
        server.relay = relay
        return server

    def player(self, server, ticks):
        self.push(server, 0)
        player = Player(Game(), server.port)
        self.addCleanup(player.close)
        player.play(ticks)
        return player

    def move(self, player, server):
        player.port, player.connected = server.port, False

    def settle(self, player, server):
        """Waits until the ticks that were sent ahead have run, and their checkpoints are written."""
        wait_for(lambda: server.http("GET", "/api/worlds")[1]["worlds"][0]["tick"] >= player.game.sent)
        wait_for(lambda: server.metric("brainyard_checkpoint_queued_bytes") == 0)

    def make_durable(self, player, tick):
        while player.game.durable < tick:
            player.play(1)

    def refusal(self, url, *flags, status=1):
        done = self.brainyard(
            "serve", *ANY_PORT, "--log-level", "debug", "--state", url, *flags, status=status
        )
        self.assertNotIn("sesame", done.stdout + done.stderr)
        return done.stderr

    def certificate(self, name, subject="IP:127.0.0.1"):
        make = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem"
        words = make.split() + ["-addext", f"subjectAltName={subject}"]
        subprocess.run(words, cwd=self.folder, check=True, capture_output=True)
        return self.folder / f"{name}.pem", self.folder / f"{name}.key"

    def assert_state_lost(self, player):
        with self.assertRaises(Refused) as caught:
            wait_for(lambda: player.play(5), "a refusal")
        self.assertEqual(caught.exception.code, "state_lost")


class Holding(ClusterTest):
    def test_a_world_that_is_held_elsewhere_is_moved_with_its_address(self):
        plain, named, other = self.member(), self.member("--advertise", "ai-2.test:7400"), self.member()
        epoch = plain.connect().open("one")["epoch"]
        named.connect().open("two")
        for how in [{}, {"fresh": True}, {"epoch": epoch}]:
            refusal = other.connect().open("one", **how)
            self.assertEqual([refusal["code"], refusal["address"]], ["moved", plain.address])
        self.assertEqual(other.connect().open("two")["address"], "ai-2.test:7400")
        wait_for(lambda: other.metric("brainyard_stored_worlds") == 2)

    def test_a_refused_open_and_a_close_leave_nothing_behind_and_no_epoch_comes_twice(self):
        first, second = self.member().connect(), self.member().connect()
        self.assertEqual(first.open(epoch=5)["code"], "state_lost")
        epochs = []
        for client in [second, first, second]:
            epochs += [client.open()["epoch"], client.open()["epoch"], client.open(fresh=True)["epoch"]]
            self.assertEqual(client.ask("close", world="w")["op"], "closed")
        self.assertEqual(epochs, sorted(set(epochs)))
        self.assertEqual(self.redis.ask("KEYS", "brainyard:world*"), [])

    def test_one_renewal_keeps_a_thousand_worlds_and_a_drain_hands_all_over(self):
        first, second = self.member(), self.member()
        names = [f"match{number}" for number in range(1000)]

        def open_all(server):
            client = server.connect()
            replies = []
            for start in range(0, len(names), 100):
                for name in names[start : start + 100]:
                    client.send({"op": "open", "world": name})
                replies += [client.receive() for _ in range(100)]
            return {reply.get("resumed") for reply in replies}

        self.assertEqual(open_all(first), {False})
        self.assertEqual(len(self.redis.ask("KEYS", "brainyard:lease:*")), 2)
        self.brainyard("ctl", "drain", "--admin", first.admin_address)
        self.assertEqual(open_all(second), {True})
        self.assertEqual(first.metric('brainyard_worlds_given_up_total{cause="drain"}'), 1000)

    def test_a_drain_hands_a_world_over_with_its_ticks_and_its_version(self):
        first = self.member()
        self.write_edition(1)
        second = self.member("--reload", "watch")
        player = self.player(first, 12)
        self.settle(player, first)
        done = self.brainyard("ctl", "drain", "--admin", first.admin_address)
        self.assertEqual(done.stdout, "draining, with 0 worlds\n")
        self.assertEqual(first.connect().open("new")["code"], "draining")
        wait_for(lambda: not player.attempt())
        self.assertEqual(player.refusals, {"draining"})
        self.push(second, 1)
        self.move(player, second)
        player.play(10)
        self.assertEqual(player.game.rerun, 0)
        self.assert_undisturbed(player.game)

    def test_ctl_fails_while_a_drain_cannot_store_and_the_server_keeps_trying(self):
        server = self.member()
        player = self.player(server, 3)
        self.settle(player, server)
        self.redis.ask("CONFIG", "SET", "maxmemory", 1)
        player.play(AHEAD)  # A world whose last tick is stored already can be handed over.
        done = self.brainyard("ctl", "drain", "--admin", server.admin_address, "--timeout", BRIEF, status=1)
        self.assertIn("timeout", done.stderr)
        player.play(10)
        self.assertEqual(player.refusals, set())
        self.redis.ask("CONFIG", "SET", "maxmemory", 0)
        wait_for(lambda: server.status()["worlds"] == 0)

    def test_a_free_running_world_is_handed_over_by_hanging_up(self):
        first, second = self.member(), self.member()
        client = first.connect()
        epoch = client.open(hz=50)["epoch"]
        client.ask("update", world="w", spawn=[{"agent": 1, "tree": "t"}])
        last = client.receive()["tick"]
        self.brainyard("ctl", "drain", "--admin", first.admin_address)
        while push := client.receive():
            last = push["tick"]
        opened = second.connect().open(epoch=epoch, min_tick=last)
        self.assertEqual([opened["op"], opened["agents"]], ["opened", 1])

    def test_sigterm_and_the_end_of_a_linger_free_a_world_at_once(self):
        first, second, third = self.member(), self.member("--linger", 0), self.member()
        player = self.player(first, 7)
        self.assertEqual(first.stop(), 0)
        self.assertEqual(len(self.redis.ask("KEYS", "brainyard:lease:*")), 2)
        for server in (second, third):
            self.move(player, server)
            player.play(7)
        self.assert_undisturbed(player.game)

    def test_a_connection_that_was_replaced_in_the_same_epoch_may_come_back(self):
        server = self.member()
        early = server.connect()
        epoch = early.open()["epoch"]
        late = server.connect()
        late.open(epoch=epoch)
        self.assertEqual(early.tick()["code"], "unavailable")
        early.open()
        self.assertEqual(late.tick()["code"], "not_owner")

    def test_only_worlds_that_nobody_holds_expire(self):
        keeper = self.member("--state-expiry", 0.1, "--linger", 0)
        keeper.connect().open()
        crasher = self.member("--lease", SHORT_LEASE)
        wait_for(lambda: crasher.connect().open("crashed")["op"] == "opened")
        crasher.kill()
        leaver = keeper.connect()
        leaver.open("left")
        leaver.close()
        wait_for(lambda: keeper.metric("brainyard_worlds_expired_total") == 2)
        self.assertEqual(self.redis.ask("KEYS", "brainyard:world:*"), [WORLD_KEY.encode()])


class Trouble(ClusterTest):
    def test_a_server_cut_off_from_redis_stops_answering_and_its_late_checkpoint_is_refused(self):
        first, second = self.member("--lease", SHORT_LEASE), self.member()
        player = self.player(first, 12)
        first.relay.cut()
        wait_for(lambda: not player.attempt())
        self.assertIn("unavailable", player.refusals)
        self.assertEqual(first.http("GET", "/readyz")[0], 503)
        self.assertEqual(first.http("GET", "/healthz")[0], 200)
        self.move(player, second)
        player.play(20)
        self.settle(player, second)
        before = self.redis.ask("HGETALL", WORLD_KEY)
        first.relay.mend()
        wait_for(lambda: first.http("GET", "/readyz")[0] == 200)
        wait_for(lambda: first.connect().open()["code"] == "moved")
        self.assertEqual(self.redis.ask("HGETALL", WORLD_KEY), before)
        self.assertGreater(first.metric("brainyard_leases_lost_total"), 0)
        self.assert_undisturbed(player.game)

    def test_a_redis_that_comes_back_with_older_data_gives_state_lost(self):
        server = self.member("--lease", SHORT_LEASE)
        player = self.player(server, 12)
        self.redis.ask("SAVE")
        self.make_durable(player, player.game.sent + 1)
        self.redis.kill()
        self.redis.start()
        self.assert_state_lost(player)
        self.assertIn("unavailable", player.refusals)

    def test_a_renewal_finds_out_that_redis_has_forgotten_an_idle_world(self):
        server = self.member("--lease", 16)
        self.redis.ask("SAVE")
        client = server.connect()
        client.open()
        self.redis.kill()
        self.redis.start()
        wait_for(lambda: server.status()["worlds"] == 0)
        server.wait_for_log("Redis has lost data")
        self.assertEqual(client.tick()["code"], "unavailable")

    def test_a_restarted_redis_gives_out_no_world_while_forgotten_leases_may_last(self):
        first, second = self.member(), self.member()
        self.redis.ask("SAVE")
        holder = first.connect()
        holder.open()
        self.redis.kill()
        self.redis.start()
        wait_for(lambda: "gives out no world" in second.connect().open()["message"])
        self.assertEqual(first.connect().open("other")["code"], "unavailable")

    def test_a_world_that_was_deleted_under_its_server_ends_the_lease(self):
        server = self.member("--lease", SHORT_LEASE)
        player = self.player(server, 12)
        self.make_durable(player, 1)
        self.redis.ask("DEL", WORLD_KEY)
        self.assert_state_lost(player)
        server.wait_for_log("Redis has lost data")

    def test_a_full_redis_stops_no_tick_and_still_lets_a_world_close(self):
        server = self.member()
        player = self.player(server, 12)
        self.settle(player, server)
        self.redis.ask("CONFIG", "SET", "maxmemory", 1)
        player.play(20)
        self.assertLessEqual(player.game.durable, 10)
        server.wait_for_log("OOM")
        self.assertGreater(server.metric("brainyard_checkpoint_errors_total"), 0)
        client = server.connect()
        client.open(epoch=player.game.epoch)
        self.assertEqual(client.ask("close", world="w")["op"], "closed")
        self.assertEqual(self.redis.ask("EXISTS", WORLD_KEY), 0)

    def test_a_version_that_redis_has_lost_is_put_back_and_serves_when_the_files_are_bad(self):
        server = self.member()
        key = "brainyard:version:" + server.status()["version"]
        deadline = int(self.redis.ask("ZSCORE", "brainyard:deadlines", key)) / 1000
        self.assertGreater(deadline - int(self.redis.ask("TIME")[0]), 2 * 86400)
        self.redis.ask("DEL", key)
        wait_for(lambda: self.redis.ask("EXISTS", key))
        self.write("trees/t.json", "{")
        self.assertEqual(self.member().status()["version"], server.status()["version"])

    def test_the_keys_of_format_1_are_resumed_and_a_newer_format_is_refused_by_name(self):
        fixture = REPOSITORY / "tests/fixtures/state-1"
        for name in RECORDS:
            self.redis.ask("HSET", WORLD_KEY, name, next(fixture.glob(f"worlds/*/{name}")).read_bytes())
        for pack in fixture.glob("versions/*"):
            self.redis.ask("SET", "brainyard:version:" + pack.stem, pack.read_bytes())
        server = self.member()
        self.assertEqual(server.connect().open(epoch=1)["tick"], 10)
        self.redis.ask("HSET", "brainyard:store", "format", 2)
        self.assertIn("Redis is in format 2", server.connect().open("other")["message"])
        with self.assertRaisesRegex(AssertionError, "Redis is in format 2"):
            self.member()


class LoggingIn(ClusterTest):
    def test_a_user_with_the_documented_rights_a_database_a_prefix_and_a_password_file(self):
        manual = (REPOSITORY / "docs/cluster.md").read_text()
        rights = manual.split("ACL SETUSER brainyard on >PASSWORD ")[1].split("\n")[0]
        password = "p@ss:w/rd +%zz"
        self.redis.ask("ACL", "SETUSER", "ai", "on", ">" + password, *rights.split())
        self.redis.settle("brainyard:eu:", database=3)
        where = f"127.0.0.1:{self.relay().port}/3"
        self.write("password", f"\ufeff{password}\r\n")
        for url, flags in [
            (f"redis://ai@{where}", ["--redis-password-file", "password"]),
            (f"redis://ai:p%40ss%3Aw%2Frd%20+%25zz@{where}", []),
            (f"redis://ai:{password}@{where}", []),
        ]:
            server = self.serve(
                "--state", url, "--redis-prefix", "brainyard:eu:", "--log-level", "debug", *flags
            )
            client = server.connect()
            self.assertEqual([client.open()["op"], client.tick()["durable"] >= 0], ["opened", True])
            client.open("brief")
            self.assertEqual(client.ask("close", world="brief")["op"], "closed")
            wait_for(lambda: server.metric("brainyard_stored_worlds") == 1)
            self.assertEqual(server.stop(), 0)
            self.assertNotRegex(server.log(), "p@ss|p%40ss")
        self.assertEqual(self.redis.ask("ACL", "LOG"), [])
        self.assertEqual(self.redis.ask("ZCARD", "brainyard:eu:worlds", database=3), 1)
        self.assertEqual(self.redis.ask("KEYS", "*"), [b"brainyard:store"])

    def test_what_keeps_a_server_out_is_named_and_the_password_is_not(self):
        where = f"127.0.0.1:{self.relay().port}"
        self.assertIn("password was refused (WRONGPASS)", self.refusal(f"redis://:no-sesame@{where}"))
        self.assertIn(f"Redis at {where}", self.refusal(f"redis://{where}"))
        self.assertIn("database 99", self.refusal(f"redis://:{PASSWORD}@{where}/99"))
        self.assertIn(
            "absent cannot be read", self.refusal(f"redis://{where}", "--redis-password-file", "absent")
        )
        for url, flags, complaint in [
            (f"redis:/:{PASSWORD}@{where}", [], "'//' is missing"),
            (f"redis://:{PASSWORD}", [], "the host or the port is wrong"),
            ("redis://127.0.0.1:65536", [], "the host or the port is wrong"),
            (f"redis://{where}/{PASSWORD}", [], "the database is not a number"),
            (f"redis://{where}/1.0", [], "the database is not a number"),
            (f"redis://{where}/1e1", [], "the database is not a number"),
            (f"redis://{where}/%201", [], "the database is not a number"),
            (f"redis://{where}?password={PASSWORD}", [], "takes no parameters"),
            (f"redis://{PASSWORD}@{where}", [], "a user but no password"),
            (f"redis://:{PASSWORD}@{where}", ["--redis-password-file", "x"], "not in both"),
            (f"redis://:{PASSWORD}@{where}", ["--redis-ca", "x"], "rediss://"),
        ]:
            self.assertIn(complaint, self.refusal(url, *flags, status=2))

    def test_tls_checks_the_certificate_and_its_name_and_shows_its_own(self):
        (cert, key), (own_cert, own_key) = self.certificate("redis"), self.certificate("member")
        self.redis.ask(
            "CONFIG", "SET", "tls-cert-file", cert, "tls-key-file", key, "tls-ca-cert-file", own_cert
        )
        port = self.redis.listen("tls-port")
        url = f"rediss://:{PASSWORD}@127.0.0.1:{port}"
        own = ["--redis-cert", own_cert, "--redis-key", own_key]
        self.assertIn("TLS failed: self-signed certificate", self.refusal(url, *own))
        self.assertIn("Redis at", self.refusal(url, "--redis-ca", cert))

        first, second = (
            self.serve("--state", url, "--lease", 300, "--redis-ca", cert, *own) for _ in range(2)
        )
        client = first.connect()
        client.open()
        client.tick(shared={"bulk": "x" * 3_000_000})
        self.assertEqual(first.stop(), 0)
        self.assertEqual(second.connect().open()["tick"], 1)

        cert, key = self.certificate("misnamed", "DNS:another.test")
        self.redis.ask("CONFIG", "SET", "tls-cert-file", cert, "tls-key-file", key)
        self.assertIn("mismatch", self.refusal(url, "--redis-ca", cert, *own))
