"""Tokens and TLS."""
import subprocess

from game import Command
from stage import Scenario


class Access(Scenario):
    def certificate(self, name, subject):
        words = "openssl req -x509 -newkey rsa:2048 -nodes -days 2".split()
        words += ["-subj", f"/CN={subject}", "-addext", f"subjectAltName=DNS:{subject}"]
        words += ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run(words, cwd=self.folder, check=True, capture_output=True)
        return self.folder / f"{name}.pem"

    def serve_tls(self, name, *flags):
        server = self.serve("--tls-cert", f"{name}.pem", "--tls-key", f"{name}.key", *flags)
        return f"localhost:{server.port}"

    def test_the_token_is_shown_on_each_connection(self):
        self.write("token", "sesame")
        game = self.start("--token-file", "token", token="sesame")
        game.spawn(1, "counter")
        game.step()
        self.tap.cut()
        self.assertEqual(game.step(), [Command(1, "count", {"n": 2})])
        for options in {"token": "wrong"}, {}:
            game.open(addresses=self.server.address, **options)
            self.assert_ends(game, "unauthorized")

    def test_tls_carries_a_large_tick(self):
        self.write("token", "secret")
        authority = self.certificate("server", "localhost")
        game = self.new_game()
        game.open(addresses=self.serve_tls("server", "--token-file", "token"), ca=authority, token="secret")
        game.spawn(1, "echo", x="0123456789" * 30000)
        for _ in range(2):
            self.assertTrue(game.step() == [Command(1, "echo", {"x": "0123456789" * 30000})])

    def test_tls_refuses_a_strangers_certificate_and_another_hosts(self):
        self.certificate("stranger", "localhost")
        authority = self.certificate("other", "other.invalid")
        game = self.new_game()
        for name in "stranger", "other":
            game.open(addresses=self.serve_tls(name, "--state", "none"), ca=authority)
            self.assert_ends(game, "tls")
