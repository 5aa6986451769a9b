"""More of TLS, for drivers whose `open` takes `ca=system` and `identity=PATH` (less .pem, .key or .pfx)."""
import subprocess
import sys
import unittest

import test_access
from game import Command
from stage import Scenario


class Identities(Scenario):
    program = sys.argv[1]
    certificate = test_access.Access.certificate
    serve_tls = test_access.Access.serve_tls

    def test_a_server_that_asks_for_a_certificate_gets_it(self):
        authority = self.certificate("server", "DNS:localhost")
        self.certificate("game", "DNS:game.invalid")
        bundle = "openssl pkcs12 -export -in game.pem -inkey game.key -out game.pfx -passout pass:"
        for_mono = "-keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1"
        subprocess.run([*bundle.split(), *for_mono.split()], cwd=self.folder, check=True)
        address = self.serve_tls("server", "--tls-client-ca", "game.pem")
        game = self.new_game()
        game.open(addresses=address, ca=authority)
        game.await_notice("disconnected")
        self.assertEqual(game.codes(), ["disconnected"])
        game.open(addresses=address, ca=authority, identity=self.folder / "game")
        game.spawn(1, "echo")
        self.assertEqual(game.step(), [Command(1, "echo")])

    def test_the_systems_authorities_do_not_vouch_for_a_stranger(self):
        self.certificate("server", "DNS:localhost")
        game = self.new_game()
        game.open(addresses=self.serve_tls("server"), ca="system")
        self.assert_ends(game, "tls")


unittest.main(argv=sys.argv[:1])
