"""Tokens and TLS."""
import signal
import subprocess

from game import Command
from stage import Scenario, rsa_key


class Access(Scenario):
    def certificate(self, name, subject):
        self.write(f"{name}.key", rsa_key(name))
        words = "openssl req -x509 -days 2".split()
        words += ["-subj", f"/CN={name}", "-addext", f"subjectAltName={subject}"]
        words += ["-key", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run(words, cwd=self.folder, check=True, capture_output=True)
        return self.folder / f"{name}.pem"

    def serve_tls(self, name, *flags):
        self.server = self.serve("--tls-cert", f"{name}.pem", "--tls-key", f"{name}.key", *flags)
        return f"localhost:{self.server.port}"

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
        authority = self.certificate("server", "DNS:localhost")
        game = self.new_game()
        game.open(addresses=self.serve_tls("server", "--token-file", "token"), ca=authority, token="secret")
        game.spawn(1, "echo", x="0123456789" * 30000)
        for _ in range(2):
            self.assertTrue(game.step() == [Command(1, "echo", {"x": "0123456789" * 30000})])

    def test_a_stalled_handshake_with_a_numeric_address_blocks_no_frame(self):
        authority = self.certificate("server", "IP:127.0.0.1")
        self.serve_tls("server")
        self.stall(self.server)
        game = self.new_game()
        game.open(addresses=self.server.address, ca=authority, timeout=600)
        game.spawn(1, "echo")
        for _ in range(10):
            self.assertFalse(game.tick())
            game.call("poll")
        self.server.process.send_signal(signal.SIGCONT)
        self.assertEqual(game.step(), [Command(1, "echo")])

    def test_tls_refuses_a_strangers_certificate_and_another_hosts(self):
        self.certificate("stranger", "DNS:localhost")
        authority = self.certificate("other", "DNS:other.invalid")
        game = self.new_game()
        for name in "stranger", "other":
            game.open(addresses=self.serve_tls(name, "--state", "none"), ca=authority)
            self.assert_ends(game, "tls")
