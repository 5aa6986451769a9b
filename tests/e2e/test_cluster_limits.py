"""A cluster on a Redis that is full, evicts or lacks a command; large checkpoints; TLS; the shipped files."""
import contextlib
import hashlib
import random
import re
import socket
import ssl
import subprocess
import tomllib
from pathlib import Path

from fleet import PASSWORD, Balancer, Redis
from harness import BRAINYARD, PATIENCE, REPOSITORY, Client, environment, wait_for
from test_cluster import ANY_PORT, RECORDS, WORLD_KEY, ClusterTest

FIXTURE = REPOSITORY / "tests/fixtures/state-1"
SMALL_PARTS = ["--redis-part-bytes", "4KiB"]


def bulk(size, seed=0):
    return random.Random(seed).randbytes(size // 2).hex()


class Full(ClusterTest):
    def fill(self):
        self.redis.ask("CONFIG", "SET", "maxmemory", 1)

    def test_a_server_starts_and_resumes_takes_over_and_closes_worlds_but_makes_no_new_one(self):
        first = self.member()
        player = self.player(first, 12)
        epoch = first.connect().open("other")["epoch"]
        self.assertEqual(first.stop(), 0)
        self.fill()
        second = self.member()
        self.move(player, second)
        player.play(12)
        client = second.connect()
        self.assertIn("Redis is full", client.open("new")["message"])
        self.assertGreater(client.open("other")["epoch"], epoch)
        self.assertEqual(client.ask("close", world="other")["op"], "closed")
        self.assertEqual(self.redis.ask("KEYS", "brainyard:world:*"), [WORLD_KEY.encode()])
        self.assertEqual(second.metric("brainyard_leases_lost_total"), 0)
        self.assert_undisturbed(player.game)

    def test_worlds_still_expire_and_so_do_leases(self):
        crasher = self.member()
        crasher.connect().open()
        crasher.kill()
        self.redis.ask("ZADD", "brainyard:deadlines", 1, *self.redis.ask("KEYS", "brainyard:lease:*"))
        self.fill()
        sweeper = self.member("--state-expiry", 0.1)
        wait_for(lambda: sweeper.metric("brainyard_worlds_expired_total") == 1)
        self.assertEqual(len(self.redis.ask("KEYS", "brainyard:lease:*")), 1)

    def test_a_policy_that_evicts_keys_with_a_time_to_live_finds_none(self):
        self.redis.ask("CONFIG", "SET", "maxmemory-policy", "volatile-lru")
        server = self.member()
        player = self.player(server, 12)
        self.settle(player, server)
        keys = sorted(self.redis.ask("KEYS", "*"))
        self.redis.ask("SET", "somebody's cache", 1, "EX", 1000)
        self.fill()
        wait_for(lambda: not self.redis.ask("EXISTS", "somebody's cache"), "an eviction")
        player.play(12)
        self.assertEqual(sorted(self.redis.ask("KEYS", "*")), keys)
        self.assertEqual(player.refusals, set())

    def test_a_policy_that_evicts_any_key_is_warned_of(self):
        self.redis.ask("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
        self.member().wait_for_log("maxmemory-policy is allkeys-lru")

    def test_the_shipped_redis_has_a_limit(self):
        self.assertEqual(self.redis.ask("CONFIG", "GET", "maxmemory")[1], b"%d" % (1 << 30))


class LargeCheckpoints(ClusterTest):
    def parts(self):
        return [field for field in self.redis.ask("HKEYS", WORLD_KEY) if field.count(b":") == 2]

    def store(self, server, text, ticks=1):
        client = server.connect()
        client.open()
        for _ in range(ticks):
            client.tick(shared={"bulk": text})
        self.assertEqual(server.stop(), 0)

    def test_they_go_in_parts_reach_a_replica_and_leave_nothing_when_they_shrink(self):
        (self.folder / "replica").mkdir()
        following = ["--replicaof", "127.0.0.1", self.redis.listen(), "--masterauth", PASSWORD]
        self.redis.ask("CONFIG", "SET", "repl-diskless-sync-delay", 0)
        replica = Redis(self.folder / "replica", "--appendonly", "no", *following)
        self.addCleanup(replica.kill)
        wait_for(lambda: b"master_link_status:up" in replica.ask("INFO", "replication"))
        self.redis.settle()
        self.store(self.member(*SMALL_PARTS), bulk(200_000), ticks=11)
        self.assertIn(len(self.parts()), range(2 * 48, 2 * 52))
        self.assertLessEqual(max(map(len, self.redis.ask("HVALS", WORLD_KEY))), 4096)
        stored = sorted(self.redis.ask("HVALS", WORLD_KEY))
        wait_for(lambda: sorted(replica.ask("HVALS", WORLD_KEY)) == stored, "the replica")

        second = self.member(*SMALL_PARTS)
        client = second.connect()
        self.assertEqual(client.open()["tick"], 11)
        self.assertEqual(second.metric("brainyard_damaged_records_total"), 0)
        wait_for(lambda: client.tick(shared={"bulk": None}) and not self.parts(), "small checkpoints")

    def test_one_that_does_not_fit_leaves_the_last_whole_and_none_of_its_own_parts(self):
        self.store(self.member(*SMALL_PARTS), bulk(20_000))
        server = self.member(*SMALL_PARTS)
        client = server.connect()
        epoch = client.open()["epoch"]
        before = sorted(self.parts())
        used = int(re.search(rb"used_memory:(\d+)", self.redis.ask("INFO", "memory"))[1])
        self.redis.ask("CONFIG", "SET", "maxmemory", used + 500_000)
        client.tick(shared={"bulk": bulk(2_000_000)})
        self.assertEqual(server.stop(), 0)
        self.assertIn("Redis is full", server.log())
        self.assertEqual(sorted(self.parts()), before)
        client = self.member().connect()
        self.assertEqual(client.open(epoch=epoch)["tick"], 1)
        client.ask("close", world="w")
        self.assertEqual(self.redis.ask("KEYS", "brainyard:world*"), [])


class StoredLayouts(ClusterTest):
    def setUp(self):
        super().setUp()
        self.records = {name: next(FIXTURE.glob(f"worlds/*/{name}")).read_bytes() for name in RECORDS}
        for name, record in self.records.items():
            self.redis.ask("HSET", WORLD_KEY, name, record)
        for pack in FIXTURE.glob("versions/*"):
            self.redis.ask("SET", "brainyard:version:" + pack.stem, pack.read_bytes(), "EX", 1000)

    def test_a_lease_and_a_version_with_a_time_to_live_are_honoured(self):
        self.redis.ask("HSET", "brainyard:lease:old", "address", "old.test:7400")
        self.redis.ask("EXPIRE", "brainyard:lease:old", 1000)
        self.redis.ask("HSET", WORLD_KEY, "owner", "old")
        client = self.member().connect()
        self.assertEqual(client.open(epoch=1)["address"], "old.test:7400")
        self.redis.ask("EXPIRE", "brainyard:lease:old", 0)
        self.assertEqual(client.open(epoch=1)["tick"], 10)
        wait_for(lambda: b"expires=0" in self.redis.ask("INFO", "keyspace"), "no key to have a time to live")

    def test_checkpoints_in_parts_are_resumed_and_a_draft_is_dropped(self):
        line = b"brainyard checkpoint 1000\n"
        for side, name in enumerate(RECORDS[1:]):
            fields = [name, line + hashlib.sha256(line).digest(), f"{name}:side", side]
            record = self.records[name]
            fields += [f"{name}:{side}:1", record[:50], f"{name}:{side}:2", record[50:]]
            self.redis.ask("HSET", WORLD_KEY, *fields, f"{name}:{1 - side}:1", "half a draft")
        server = self.member()
        self.assertEqual(server.connect().open(epoch=1)["tick"], 10)
        self.assertEqual(server.metric("brainyard_damaged_records_total"), 0)
        self.assertNotIn(b"half a draft", self.redis.ask("HVALS", WORLD_KEY))


class Starting(ClusterTest):
    def url(self):
        return f"redis://:{PASSWORD}@127.0.0.1:{self.relay().port}"

    def test_sigterm_ends_the_wait_for_a_new_redis(self):
        self.redis.ask("FLUSHALL")
        words = [BRAINYARD, "serve", *ANY_PORT, "--state", self.url(), "--lease", "3600"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(words, cwd=self.folder, env=environment(), **pipes) as server:
            try:
                self.assertTrue(any("waiting 3600.0 s" in line for line in server.stderr))
                server.terminate()
                self.assertEqual([server.wait(PATIENCE), server.stdout.read()], [0, ""])
            finally:
                server.kill()
        self.assertEqual(self.redis.ask("KEYS", "brainyard:lease:*"), [])

    def test_a_command_that_the_user_may_not_run_is_named(self):
        for command, words in [("info", "INFO, by which brainyard notices a restart"), ("zadd", "ZADD")]:
            self.redis.ask("ACL", "SETUSER", "default", "+@all", "-" + command)
            self.assertIn(f"Redis refused the command {words}", self.refusal(self.url()))

    def test_a_redis_without_info_is_explained(self):
        self.redis.kill()
        self.redis.settings += ["--rename-command", "INFO", "SOMETHING_ELSE"]
        self.redis.start()
        self.assertIn("Redis refused the command INFO, by which", self.refusal(self.url()))

    def test_a_server_warns_if_its_certificate_lacks_the_address_that_moved_gives(self):
        cert, key = self.certificate("game", "DNS:localhost,DNS:*.ai.test,IP:192.0.2.7")
        tls, other = ssl.create_default_context(cafile=cert), self.member().connect()
        for host, named in [("192.0.2.7", True), ("one.ai.test", True), ("192.0.2.8", False)]:
            server = self.member("--tls-cert", cert, "--tls-key", key, "--advertise", f"{host}:7400")
            server.connect(tls).open(host)
            self.assertEqual(other.open(host)["address"], f"{host}:7400")
            server.wait_for_log("serving version")
            self.assertEqual(f"the certificate does not name {host}" not in server.log(), named)


class ShippedFiles(ClusterTest):
    def test_the_image_listens_on_ipv6_where_ipv4_games_also_get_in(self):
        image = tomllib.loads((REPOSITORY / "docker/brainyard.toml").read_text())["serve"]
        self.assertEqual([image["listen"], image["admin"]], ["[::]:7400", "[::]:7401"])
        # An IPv6 socket that is on loopback only.
        server = self.serve("--listen", "[::ffff:127.0.0.1]:0", "--insecure", "--log-level", "debug")
        server.connect().open()
        server.wait_for_log("opened by 127.0.0.1:")

    def test_haproxy_probes_both_sides_of_a_silent_connection_within_a_minute(self):
        server = self.member()
        game, admin = self.relay(server.port), self.relay(server.admin_port)
        balancer = Balancer(self.folder, [(game, admin)] * 3)
        self.addCleanup(balancer.close)
        link = socket.create_connection(("127.0.0.1", balancer.port), PATIENCE)

        def seconds_to_probes():
            """In this table, timer 2 is the keep-alive, and counts hundredths of a second."""
            rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
            near, far = f":{balancer.port:04X}", f":{game.port:04X}"
            ours = [row for row in rows if row[1].endswith(near) or row[2].endswith(far)]
            seconds = [int(row[5][3:], 16) / 100 for row in ours if row[5].startswith("02:")]
            return len(seconds) == 2 and seconds

        with contextlib.closing(Client(link)) as client:
            self.assertEqual(client.ask("ping")["op"], "pong")
            self.assertLessEqual(max(wait_for(seconds_to_probes)), 30)
