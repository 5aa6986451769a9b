"""Tokens and TLS."""
import contextlib
import signal
import socket
import ssl
import subprocess
import threading

from game import Command
from stage import Scenario, rsa_key
from tap import Protobuf, hang_up


class Redirector:
    """A TLS server that answers each connection with `moved`."""

    def __init__(self, certificate, moved_to):
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(certificate, certificate.with_suffix(".key"))
        self.refusal = {"code": "moved", "message": "said by the redirector", "address": moved_to}
        self.answered = 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"localhost:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def close(self):
        hang_up(self.listener)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                self.answer(self.listener.accept()[0])

    def answer(self, plain):
        with contextlib.suppress(OSError), self.context.wrap_socket(plain, server_side=True) as client:
            with client.makefile("rb") as stream:
                codec = Protobuf()
                stream.read(4)
                client.sendall(codec.refusal(codec.request(codec.read(stream)), self.refusal))
                self.answered += 1
                stream.read()


class Access(Scenario):
    def certificate(self, name, subject, *issuer):
        self.write(f"{name}.key", rsa_key(name))
        words = "openssl req -x509 -days 2".split()
        words += ["-subj", f"/CN={name}", "-addext", f"subjectAltName={subject}"]
        words += ["-key", f"{name}.key", "-out", f"{name}.pem", *issuer]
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

    def follow_moved(self, subject):
        """Gives a game that localhost sends on to 127.0.0.1, whose certificate is for `subject`."""
        first = self.certificate("server", "DNS:localhost")
        self.certificate("other", subject, "-CA", "server.pem", "-CAkey", "server.key")
        self.serve_tls("other")
        self.redirector = Redirector(first, self.server.address)
        self.addCleanup(self.redirector.close)
        game = self.new_game()
        game.open(addresses=self.redirector.address, ca=first, timeout=600)
        game.spawn(1, "echo")
        return game

    def test_after_moved_the_certificate_is_for_the_configured_name(self):
        game = self.follow_moved("DNS:localhost")
        self.assertEqual([game.step(), game.codes()], [[Command(1, "echo")], ["connected"]])

    def test_after_moved_a_certificate_for_the_servers_own_address_still_works(self):
        self.assertEqual(self.follow_moved("IP:127.0.0.1").step(), [Command(1, "echo")])

    def test_after_moved_another_hosts_certificate_is_refused_but_not_for_good(self):
        game = self.follow_moved("DNS:other.invalid")
        game.poll_until(lambda: self.redirector.answered >= 3, "three tries")
        self.assertEqual([game.codes(), game.call("failure")], [["disconnected"], "-"])
