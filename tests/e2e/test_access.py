"""Tokens, TLS and client certificates on both ports, and changing them while the server runs."""
import json
import shutil
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BRIEF, ProjectTest, command, tree, wait_for


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class AccessTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/t.json", tree(command("a")))


class Tokens(AccessTest):
    def test_a_game_must_show_a_token_before_anything_else(self):
        self.write("token", "\ufeff# games\r\n  one  \r\ntwo\r\n")
        server = self.serve("--token-file", "token")
        for request in (
            {"op": "ping"},
            {"op": "open", "world": "w"},
            {"op": "hello"},
            {"op": "hello", "token": "on"},
            {"op": "hello", "token": "# games"},
            b"{oops\n",
            b"{" + b" " * 20000,
        ):
            client = server.connect()
            client.send(request)
            self.assertEqual([client.receive()["code"], client.receive()], ["unauthorized", None])
        for token in ("one", "two"):
            client = server.connect()
            client.send({"op": "hello", "token": token})
            self.assertEqual(
                [client.ask("open", world="w")["op"], client.receive()["op"]], ["welcome", "opened"]
            )

    def test_a_peer_that_shows_no_token_is_dropped_at_the_deadline(self):
        self.write("token", "one")
        server = self.serve("--token-file", "token", "--handshake-timeout", BRIEF)
        known = server.connect()
        known.ask("hello", token="one")
        self.assertIsNone(server.connect().receive())
        self.assertEqual(known.ask("ping")["op"], "pong")

    def test_tokens_change_without_a_restart_and_an_empty_file_opens_nothing(self):
        self.write("token", "old")
        server = self.serve("--token-file", "token", "--reload-poll", 0.05)
        early = server.connect()
        early.ask("hello", token="old")
        self.write("token", "new")
        wait_for(lambda: server.connect().ask("hello", token="new")["op"] == "welcome")
        self.assertEqual(server.connect().ask("hello", token="old")["code"], "unauthorized")
        self.assertEqual(early.ask("ping")["op"], "pong")
        self.write("token", "\n")
        wait_for(lambda: server.metric("brainyard_credential_errors") == 1)
        self.assertEqual(server.connect().ask("hello", token="")["code"], "unauthorized")
        self.assertEqual(server.connect().ask("hello", token="new")["op"], "welcome")

    def test_the_admin_port_has_separate_rights_to_read_and_to_change(self):
        for name in ("game", "writer", "reader"):
            self.write(name, f"{name}-secret\n")
        server = self.serve(
            "--token-file", "game", "--admin-token-file", "writer", "--admin-read-token-file", "reader"
        )
        for headers, statuses in [
            ({}, [200, 401, 401, 401]),
            (bearer("game-secret"), [200, 401, 401, 401]),
            (bearer("reader-secret"), [200, 200, 200, 403]),
            ({**bearer("writer-secret"), "Host": "ai.internal"}, [200, 200, 200, 200]),
        ]:
            routes = [
                ("GET", "/readyz"),
                ("GET", "/metrics"),
                ("GET", "/api/worlds"),
                ("POST", "/api/reload"),
            ]
            self.assertEqual([server.http(*route, headers)[0] for route in routes], statuses)
        ctl = ["ctl", "reload", "--admin", server.admin_address, "--admin-token-file"]
        self.assertIn("may only read", self.brainyard(*ctl, "reader", status=1).stderr)
        self.assertIn("give --admin-token-file", self.brainyard(*ctl[:-1], status=1).stderr)
        self.brainyard(*ctl, "writer")
        self.assertNotIn("secret", server.log())

    def test_the_log_names_who_changes_things_and_where_a_wrong_token_came_from(self):
        writers = ["#Name:  李 Ann ", "ann-secret", "name: x-secret", "# name: Gone", "", "y-secret"]
        self.write("writers", "\ufeff" + "\r\n".join(writers))
        self.write("readers", "# name: Bob\nbob-secret\n")
        server = self.serve(
            "--admin-token-file", "writers", "--admin-read-token-file", "readers", "--log-format", "json"
        )
        tokens = ["name: x-secret", "y-secret", "wrong-secret", "bob-secret"]
        statuses = [server.http("POST", "/api/reload", bearer(token))[0] for token in tokens]
        self.assertEqual(statuses + [server.http("POST", "/api/reload")[0]], [200, 200, 401, 403, 401])
        self.brainyard("ctl", "reload", "--admin", server.admin_address, "--admin-token-file", "writers")
        self.assertEqual(server.stop(), 0)
        lines = [line for line in map(json.loads, server.log().splitlines()) if "user" in line]
        self.assertEqual(
            [(line["message"], line["user"], line["peer"].split(":")[0]) for line in lines],
            [
                ("refused POST /api/reload, as its token is wrong", "", "127.0.0.1"),
                ("refused POST /api/reload, as it is not allowed", "Bob", "127.0.0.1"),
                ("asked to POST /api/reload", "李 Ann", "127.0.0.1"),
            ],
        )
        self.assertNotIn("secret", server.log())

    def test_listening_beyond_loopback_needs_a_token_for_that_port(self):
        self.write("token", "one")
        for flags, needed in [
            (["--listen", "0.0.0.0:0", "--admin-token-file", "token"], "--token-file"),
            (["--admin", "0.0.0.0:0", "--token-file", "token"], "--admin-token-file"),
        ]:
            done = self.brainyard(
                "serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", *flags, status=2
            )
            self.assertIn(f"needs {needed}, or --insecure", done.stderr)

    def test_a_token_file_without_a_token_is_refused_at_the_start(self):
        self.write("token", "# none yet\n")
        self.assertIn(
            "token holds no token", self.brainyard("serve", "--token-file", "token", status=1).stderr
        )


@unittest.skipUnless(shutil.which("openssl"), "needs the openssl program")
class Tls(AccessTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.keys = Path(folder.name)
        for name in ("old", "new", "client", "stranger"):
            subprocess.run(
                [
                    "openssl",
                    "req",
                    "-x509",
                    "-newkey",
                    "ec",
                    "-pkeyopt",
                    "ec_paramgen_curve:P-256",
                    "-nodes",
                    "-subj",
                    f"/CN={name}",
                    "-addext",
                    "subjectAltName=DNS:localhost,IP:127.0.0.1",
                    "-keyout",
                    f"{name}.key",
                    "-out",
                    f"{name}.pem",
                ],
                cwd=cls.keys,
                check=True,
                capture_output=True,
            )

    def install(self, name, parts=("pem", "key")):
        for part in parts:
            shutil.copy(self.keys / f"{name}.{part}", self.folder / f"server.{part}")

    def start(self, *flags):
        self.install("old")
        self.server = self.serve(
            "--tls-cert", "server.pem", "--tls-key", "server.key", "--reload-poll", 0.05, *flags
        )

    def trusting(self, name, showing=None):
        context = ssl.create_default_context(cafile=self.keys / f"{name}.pem")
        if showing:
            context.load_cert_chain(self.keys / f"{showing}.pem", self.keys / f"{showing}.key")
        return context

    def answering(self, context):
        """Whether the game port and the admin port answer such a client."""

        def answers(ask):
            try:
                return bool(ask())
            except OSError:
                return False

        return [
            answers(lambda: self.server.connect(context).ask("ping")),
            answers(lambda: self.server.http("GET", "/healthz", tls=context)),
        ]

    def ctl(self, *flags, status=0):
        return self.brainyard("ctl", "status", "--admin", self.server.admin_address, *flags, status=status)

    def test_both_ports_speak_only_tls(self):
        self.start()
        client = self.server.connect(self.trusting("old"))
        client.open()
        self.assertEqual(
            len(client.actions(spawn=[{"agent": agent, "tree": "t"} for agent in range(8000)])), 8000
        )
        self.assertEqual(self.answering(None), [False, False])
        self.assertIn("8000 agents", self.ctl("--tls-ca", self.keys / "old.pem").stdout)
        self.assertIn("TLS failed", self.ctl("--tls-ca", self.keys / "new.pem", status=1).stderr)
        self.assertEqual(self.server.stop(), 0)
        self.assertIsNone(client.receive())

    def test_a_certificate_changes_without_a_restart_once_its_key_has_come_too(self):
        self.start()
        early = self.server.connect(self.trusting("old"))
        self.install("new", ["pem"])
        self.server.wait_for_log("stays in force")
        self.assertEqual(self.answering(self.trusting("old")), [True, True])
        self.install("new", ["key"])
        wait_for(lambda: self.answering(self.trusting("new")) == [True, True])
        self.assertEqual(early.ask("ping")["op"], "pong")

    def test_client_certificates_are_demanded_on_both_ports_and_their_authority_can_change(self):
        authority = shutil.copy(self.keys / "client.pem", self.folder / "ca.pem")
        self.start("--tls-client-ca", authority)
        for showing, admitted in [("client", True), ("stranger", False), (None, False)]:
            self.assertEqual(self.answering(self.trusting("old", showing)), [admitted] * 2)
        self.ctl("--tls-ca", self.keys / "old.pem", status=1)
        self.ctl(
            "--tls-ca",
            self.keys / "old.pem",
            "--client-cert",
            self.keys / "client.pem",
            "--client-key",
            self.keys / "client.key",
        )
        shutil.copy(self.keys / "stranger.pem", authority)
        wait_for(lambda: self.answering(self.trusting("old", "stranger")) == [True, True])
        self.assertEqual(self.answering(self.trusting("old", "client")), [False, False])

    def test_a_handshake_that_never_starts_is_cut_off(self):
        self.start("--handshake-timeout", 0.1)
        self.assertIsNone(self.server.connect().receive())

    def test_a_key_that_does_not_fit_is_refused_at_the_start(self):
        done = self.brainyard(
            "serve", "--tls-cert", self.keys / "old.pem", "--tls-key", self.keys / "new.key", status=1
        )
        self.assertIn("new.key: cannot use it as the key of", done.stderr)


class Queries(ProjectTest):
    def test_what_should_have_been_escaped_stands_for_itself(self):
        self.write("trees/t.json", tree(command("a")))
        server = self.serve()
        for typed, meant in [("a+b%2B%41", "a b+A"), ("a[0]|{#}", "a[0]|{#}"), ("%zz%41%4", "%zzA%4")]:
            answer = server.http("GET", f"/api/worlds?&match=%&&{typed}=1=2")[1]
            self.assertIn(f"unknown parameter '{meant}'", answer["error"])
