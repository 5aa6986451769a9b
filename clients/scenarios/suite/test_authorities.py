"""Certificates that an authority has signed, or only seems to have."""
import subprocess

from game import Command
from stage import Scenario, rsa_key


class Authorities(Scenario):
    def issue(self, name, subject, *extensions, signer=None):
        self.write(f"{name}.key", rsa_key(name))
        words = "openssl req -x509 -days 2".split()
        words += ["-subj", f"/CN={subject}", "-key", f"{name}.key", "-out", f"{name}.pem"]
        words += [word for extension in extensions for word in ("-addext", extension)]
        words += ["-CA", f"{signer}.pem", "-CAkey", f"{signer}.key"] if signer else []
        subprocess.run(words, cwd=self.folder, check=True, capture_output=True)

    def play_against(self, signer, sent=()):
        """The server's certificate is from `signer`, and the game trusts only "ours"."""
        leaf = "basicConstraints=critical,CA:FALSE", "subjectAltName=DNS:other.invalid,DNS:localhost"
        self.issue("server", "server", *leaf, signer=signer)
        chain = "".join((self.folder / f"{name}.pem").read_text() for name in ("server", *sent))
        self.write("chain.pem", chain)
        server = self.serve("--tls-cert", "chain.pem", "--tls-key", "server.key", "--state", "none")
        game = self.new_game()
        game.open(addresses=f"localhost:{server.port}", ca=self.folder / "ours.pem")
        game.spawn(1, "echo")
        return game

    def test_tls_accepts_a_chain_from_our_authority(self):
        self.issue("ours", "authority")
        self.issue("middle", "middle", signer="ours")
        self.assertEqual(self.play_against("middle", ["middle"]).step(), [Command(1, "echo")])

    def test_tls_refuses_an_authority_that_only_has_our_ones_name(self):
        self.issue("ours", "authority")
        self.issue("namesake", "authority")
        self.assert_ends(self.play_against("namesake"), "tls")

    def test_tls_refuses_what_an_ordinary_certificate_has_signed(self):
        self.issue("ours", "authority")
        self.issue("ordinary", "ordinary", "basicConstraints=critical,CA:FALSE", signer="ours")
        self.assert_ends(self.play_against("ordinary", ["ordinary"]), "tls")
