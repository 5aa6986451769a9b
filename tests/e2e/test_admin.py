"""The admin port's routes and metrics, and `ctl`'s view of them."""
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import quote

from harness import BRIEF, PATIENCE, ProjectTest, command, node, tree, wait_for

ODD_NAME = '森林 "&/\n\x1b'


class AdminTest(ProjectTest):
    def start(self, *flags):
        self.write("trees/busy.json", tree(command("a")))
        self.write("trees/sleepy.json", tree(node("Sequence", command("nap"), node("Wait", time=1000))))
        self.server = self.serve(*flags)
        self.client = self.server.connect()
        self.client.open(ODD_NAME)
        self.client.tick(
            ODD_NAME,
            spawn=[
                {"agent": 2**64 - 1, "tree": "busy", "vars": {"hp": 5}},
                {"agent": 1, "tree": "sleepy"},
                {"agent": 2, "tree": "sleepy"},
            ],
        )
        self.client.tick(ODD_NAME)

    def ctl(self, *words, status=0):
        return self.brainyard("ctl", *words, "--admin", self.server.admin_address, status=status)

    def raw(self, request):
        with socket.create_connection(("127.0.0.1", self.server.admin_port), PATIENCE) as link:
            link.sendall(request)
            return link.makefile("rb").read()


class Routes(AdminTest):
    def test_status_counts_worlds_and_agents(self):
        self.start()
        status = self.server.status()
        self.assertEqual([status["worlds"], status["agents"], status["reload_errors"]], [1, 3, []])
        self.assertEqual(status["version"], self.client.tick(ODD_NAME)["version"])
        self.assertIn(f"version {status['version']}, 1 world, 3 agents", self.ctl("status").stdout)
        self.assertRegex(self.ctl("versions").stdout, rf"{status['version']} +live +20\d\d-")

    def test_metrics_count_what_happened(self):
        self.start()
        self.client.ask("list", world="nowhere")
        wanted = {
            "ticks_total": 2,
            "tick_seconds_count": 2,
            'tick_seconds_bucket{le="+Inf"}': 2,
            "commands_total": 4,
            'agents{state="awake"}': 1,
            'agents{state="asleep"}': 2,
            "worlds": 1,
            "queued_requests": 0,
            'refused_requests_total{code="unknown_world"}': 1,
            'connections{port="game"}': 1,
        }
        for name, value in wanted.items():
            wait_for(lambda: self.server.metric("brainyard_" + name) == value, f"{name} to be {value}")
        for line in self.server.http("GET", "/metrics")[1].splitlines():
            self.assertRegex(
                line, r'^(# (HELP|TYPE) brainyard_\w+ .+|brainyard_\w+(\{[\w=",.+-]+\})? [\d.e+-]+)$'
            )
        self.client.ask("close", world=ODD_NAME)
        self.assertEqual(self.server.metric('brainyard_agents{state="awake"}'), 0)

    def test_ctl_shows_worlds_and_agents_whatever_their_names(self):
        self.start()
        lines = self.ctl("worlds", "森*").stdout.splitlines()
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[1], re.escape('森林 "&/\\n\\x1b') + " +2 +3 +1 ")
        self.assertEqual(len(self.ctl("worlds", "other").stdout.splitlines()), 1)
        self.assertIn("hp = 5", self.ctl("inspect", ODD_NAME, 2**64 - 1).stdout)
        self.assertRegex(self.ctl("inspect", ODD_NAME, 1).stdout, r"running +\S+:\d+ +\w+ \w* ?#3")
        self.assertIn("has no agent 9", self.ctl("inspect", ODD_NAME, 9, status=1).stderr)
        self.assertIn("whole number", self.ctl("inspect", ODD_NAME, "x", status=1).stderr)

    def test_a_draining_server_is_not_ready_and_starts_no_world_but_keeps_those_it_has(self):
        self.start()
        self.assertEqual([self.server.http("GET", path)[0] for path in ("/healthz", "/readyz")], [200, 200])
        self.ctl("drain")
        self.assertEqual([self.server.http("GET", path)[0] for path in ("/healthz", "/readyz")], [503, 503])
        self.assertEqual(self.client.open("new")["code"], "draining")
        self.assertEqual(self.client.open(ODD_NAME, epoch=1)["op"], "opened")
        self.assertEqual(self.client.actions(ODD_NAME), ["a"])
        self.ctl("drain", "--cancel")
        self.assertEqual(self.client.open("new")["op"], "opened")

    def test_a_mistaken_request_is_told_what_is_wrong(self):
        self.start()
        for method, path, body, status, message in [
            ("GET", "/api/staus", None, 404, "Did you mean '/api/status'?"),
            ("GET", "/api/rollback", None, 405, "takes POST"),
            ("POST", "/api/reload?canry=w", None, 400, "Did you mean 'canary'?"),
            ("POST", "/api/reload", '{"canary":"w"}', 400, "in the query"),
            ("GET", "/api/inspect?world=%", None, 400, "'agent' is needed"),
        ]:
            answer = self.server.http(method, path, body=body)
            self.assertEqual(answer[0], status)
            self.assertIn(message, answer[1]["error"])
        self.assertIn(b" 400 ", self.raw(b'{"op":"ping"}\r\n\r\n'))
        self.assertIn(b" 431 ", self.raw(b"GET / HTTP/1.1\r\nX: " + b"x" * 20000 + b"\r\n\r\n"))
        self.assertIn(b" 413 ", self.raw(b"POST /api/reload HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n"))
        self.assertTrue(self.raw(b"HEAD /healthz HTTP/1.0\r\n\r\n").endswith(b"\r\n\r\n"))
        chunked = b"POST /api/reload HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
        self.assertIn(b" 200 ", self.raw(chunked + b"2\r\n{}\r\n0\r\n\r\n"))
        done = self.brainyard("ctl", "status", "--admin", self.server.address, status=1)
        self.assertIn("is this the admin port", done.stderr)

    def test_the_limit_on_admin_connections(self):
        self.start("--max-admin-connections", 1)
        self.assertEqual(self.server.http("GET", "/healthz")[0], 200)

        def refused_beside_another():
            with socket.create_connection(("127.0.0.1", self.server.admin_port), PATIENCE):
                return b"--max-admin-connections" in self.raw(b"GET /healthz HTTP/1.0\r\n\r\n")

        wait_for(refused_beside_another)
        wait_for(lambda: b" 200 " in self.raw(b"GET /healthz HTTP/1.0\r\n\r\n"))


class Watching(AdminTest):
    def ctl_while_ticking(self, tick, *words):
        with ThreadPoolExecutor() as threads:
            call = threads.submit(self.ctl, *words)
            while not call.done():
                tick()
            return call.result().stdout

    def test_a_trace_shows_one_agents_steps_commands_and_changes(self):
        self.write(
            "trees/wolf.json",
            tree(
                node(
                    "Selector",
                    node("Sequence", node("Check", value="hp < 0"), command("die")),
                    command("hunt", input=["hp"]),
                )
            ),
        )
        self.start()
        self.client.open()
        self.client.tick(
            spawn=[{"agent": agent, "tree": "wolf", "vars": {"hp": 1, "pack": 2}} for agent in (7, 8)]
        )

        def tick():
            self.client.tick(set=[{"agent": 7, "vars": {"hp": self.client.ticks["w"] + 1}}])

        words = ["trace", "w", 7, "--ticks", 3, "--seconds", 50]
        ticks = json.loads(self.ctl_while_ticking(tick, *words, "--json"))["ticks"]
        first = ticks[0]["tick"]
        self.assertEqual(
            [one["changed"] for one in ticks],
            [{"hp": first, "pack": 2}, {"hp": first + 1}, {"hp": first + 2}],
        )
        self.assertEqual(ticks[0]["commands"], [{"action": "hunt", "args": {"hp": first}}])
        self.assertEqual(
            [(step["id"], step["name"]) for step in ticks[0]["steps"]], [(3, "Check"), (5, "Command")]
        )
        self.assertIn("Check #3 hp < 0  | read hp = ", self.ctl_while_ticking(tick, *words))

    def test_a_trace_ends_at_its_time_and_does_not_keep_the_server_from_stopping(self):
        self.start()
        self.assertIn("did not tick", self.ctl("trace", ODD_NAME, 1, "--seconds", 0.01).stdout)
        self.assertIn("has no agent", self.ctl("trace", ODD_NAME, 9, status=1).stderr)
        path = f"/api/trace?world={quote(ODD_NAME, safe='')}&agent=1&seconds=600"
        with ThreadPoolExecutor() as threads:
            calls = as_completed([threads.submit(self.server.http, "GET", path) for _ in range(2)])
            self.assertEqual(next(calls).result()[0], 409)
            self.assertEqual(self.server.stop(), 0)
            self.assertEqual(next(calls).result()[0], 200)

    def test_the_profile_names_the_node_that_eats_the_processor(self):
        self.write(
            "scripts/think.lua",
            """brainyard.task("Think", function(bb)
            local sum = 0
            for i = 1, 200000 do sum = sum + math.sin(i) end
            return sum ~= 0
        end)""",
        )
        self.write("trees/thinker.json", tree(node("Sequence", node("Think"), command("a"))))
        self.start()
        self.client.open()
        self.client.tick(
            spawn=[{"agent": agent, "tree": "thinker" if agent < 5 else "busy"} for agent in range(50)]
        )
        lines = self.ctl_while_ticking(self.client.tick, "profile", "--seconds", BRIEF).splitlines()
        self.assertRegex(lines[1], r"% .* thinker$")
        self.assertRegex(lines[2], r"% .* node 2 \(Think\)$")


class WebPages(AdminTest):
    def test_another_origin_can_neither_read_nor_change_anything(self):
        self.start()
        for headers in (
            {"Origin": "http://site.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            for method, path in (("GET", "/api/status"), ("POST", "/api/drain"), ("OPTIONS", "/api/drain")):
                self.assertEqual(self.server.http(method, path, headers)[0], 403)
        own = {"Origin": f"http://{self.server.admin_address}", "Sec-Fetch-Site": "same-origin"}
        self.assertFalse(self.server.http("GET", "/api/status", own)[1]["draining"])

    def test_a_dns_name_that_was_pointed_at_the_server_is_refused(self):
        self.start("--admin-host", "ai.internal")
        for host, status in [
            ("site.example:7401", 403),
            ("127.0.0.1.site.example", 403),
            ("localhost:7401", 200),
            ("[::1]:7401", 200),
            ("AI.internal:7401", 200),
        ]:
            headers = {"Host": host, "Origin": f"http://{host}"}
            self.assertEqual(self.server.http("GET", "/api/status", headers)[0], status, host)
