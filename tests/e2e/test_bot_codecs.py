"""An adapter's codecs, each against an implementation that is not the swarm's."""
import base64
import gzip
import hashlib
import hmac
import json
import random
import struct
import subprocess
import zlib

import msgpack
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from mock_game import BotTest, once

BIG = 2**64 - 1
SCHEMA = """syntax = "proto3";
package game;
import "shared/kinds.proto";
import "google/protobuf/timestamp.proto";
message Hero {
  uint64 id = 1;
  sint64 debt = 2;
  string name = 3;
  bytes salt = 4;
  Kind kind = 5;
  repeated float pos = 6;
  map<int32, Item> bag = 7;
  oneof pose { bool sitting = 8; string emote = 9; }
  optional int32 level = 10;
  google.protobuf.Timestamp born = 11;
  message Item { fixed32 count = 1; }
}"""
OLD = """package game;
message Login { required string user = 1; optional int32 zone = 2 [default = 9]; }"""


def literal(data):
    return f'swarm.from_hex("{data.hex()}")'


class CodecTest(BotTest):
    def evaluate(self, expressions, before=""):
        """Each expression's first value as text, or its error."""
        lines = [f"note(pcall(function() return {one} end))" for one in expressions]
        head = """local swarm = require "swarm"
        local hex, out = swarm.to_hex, assert(io.open("out", "w"))
        local function note(_, result) out:write(hex(tostring(result)), "\\n") end"""
        self.write("adapter.lua", "\n".join([head, before, *lines, "out:close() return { start = type }"]))
        self.brain(once())
        self.scenario(seconds=0.01)
        self.brainyard(*self.words(self.game()), status=None)
        return [bytes.fromhex(line).decode() for line in (self.folder / "out").read_text().splitlines()]

    def check(self, cases, before=""):
        self.assertEqual(dict(zip(cases, self.evaluate(cases, before))), cases)

    def check_refusals(self, cases, before=""):
        for said, message in zip(self.evaluate(cases, before), cases.values(), strict=True):
            self.assertIn(message, said)


class Values(CodecTest):
    def test_json_keeps_its_shape_through_lua(self):
        texts = ['{"opts":{}}', '{"1":"a"}', "[1,null,2,null]", "[[],{}]", "[null]"]
        cases = {f"swarm.to_json(swarm.from_json '{text}')": text for text in texts}
        self.check(
            {**cases, "swarm.to_json { a = swarm.map(), b = {}, c = swarm.null }": '{"a":{},"b":[],"c":null}'}
        )

    def test_64_bit_integers_calculate_exactly(self):
        self.check(
            {
                "id % 4": "3",
                "id - 1": str(BIG - 1),
                "(id - 5) + 2 == id - 3": "true",
                "low * 2": str(-(2**63)),
                "-low": str(2**62),
                "low % 7": str(-(2**62) % 7),
                "id / 5": str(BIG // 5),
                "math.floor(id / 2^32)": str(2**32 - 1),
                "id - (id - 7)": "7",
                "low < id and id > 5 and low <= 0": "true",
                "id ~= nil and id ~= 5 and id ~= 'x' and 'n' .. id": f"n{BIG}",
                "hex(swarm.pack('>Jj', 1ULL, -2LL))": struct.pack(">Qq", 1, -2).hex(),
                "swarm.to_json { 0xFFFFFFFFFFFFFFFFULL }": f"[{BIG}]",
                "swarm.integer(bit.rshift(swarm.int64(id), 1))": str(BIG >> 1),
            },
            f"local id, low = swarm.integer '{BIG}', swarm.integer '{-(2**62)}'",
        )

    def test_random_messagepack_values_come_back_the_same(self):
        dice = random.Random(3)

        def value(depth):
            size = dice.choice([0, 1, 3, 20])
            makers = [
                lambda: dice.choice([None, True, False, 0.1, -1.5, 1e300, BIG, -(2**63), b"\xff\0"]),
                lambda: dice.choice([1, -1]) * dice.getrandbits(dice.randint(1, 63)),
                lambda: "狼" * dice.choice([0, 5, 11, 100]),
                lambda: msgpack.ExtType(dice.randint(0, 127), dice.randbytes(size)),
                lambda: [value(depth + 1) for _ in range(size)],
                lambda: {dice.choice([key + 1, str(key)]): [value(depth + 1)] for key in range(size)},
            ]
            return dice.choice(makers[: 4 if depth > 1 else 6])()

        values = [value(0) for _ in range(200)] + [msgpack.Timestamp(5), -129, -32769, -(2**32) - 1]
        again = self.evaluate(
            f"hex(swarm.to_msgpack((swarm.from_msgpack({literal(msgpack.packb(one))}))))" for one in values
        )
        self.assertEqual([msgpack.unpackb(bytes.fromhex(one), strict_map_key=False) for one in again], values)
        self.check(
            {
                "hex(swarm.to_msgpack('a', swarm.msgpack_bytes 'b'))": "a161c40162",
                "select(2, swarm.from_msgpack('x\\161ab', 2))": "4",
                "swarm.from_msgpack '\\209\\0\\5'": "5",
            }
        )

    def test_compression_and_text_agree_with_python(self):
        data = b"wolf " * 2000 + bytes(range(256))
        cases = {
            f"swarm.inflate({literal(zlib.compress(data))}) == data": "true",
            f"swarm.inflate({literal(gzip.compress(data))}, 'gzip') == data": "true",
            "swarm.inflate(swarm.deflate(data, 'raw'), 'raw') == data": "true",
            "swarm.crc32(data)": str(zlib.crc32(data)),
        }
        for part in (b"", b"\xfb", b"\xfb\xff", b"\xfb\xff\xfe", data[-100:]):
            text, for_url = base64.b64encode(part).decode(), base64.urlsafe_b64encode(part).decode().rstrip(
                "="
            )
            cases[f"swarm.to_base64({literal(part)})"] = text
            cases[f"swarm.to_base64({literal(part)}, 'url')"] = for_url
            cases[f"hex(swarm.from_base64 '{text}\\r\\n')"] = cases[
                f"hex(swarm.from_base64 '{for_url}')"
            ] = part.hex()
        before = f"local data = {literal(data)}"
        self.check(cases, before)
        self.assertEqual(
            zlib.decompress(bytes.fromhex(self.evaluate(["hex(swarm.deflate(data))"], before)[0])), data
        )

    def test_hashes_and_ciphers_agree_with_python(self):
        key, iv, text = bytes(range(32)), bytes(range(16)), b"sixteen bytes ok"

        def by(algorithm, mode, data):
            return Cipher(algorithm, mode).encryptor().update(data)

        cases = {
            f"hex(swarm.hash('{name}', text))": hashlib.new(name, text).hexdigest()
            for name in ("md5", "sha256")
        }
        cases["hex(swarm.hmac('sha1', key, text))"] = hmac.new(key, text, "sha1").hexdigest()
        cases["hex(swarm.hmac('sha1', '', ''))"] = hmac.new(b"", b"", "sha1").hexdigest()
        for words, options, secret in [
            ("'aes-256-cbc', key, iv", "nil", by(algorithms.AES(key), modes.CBC(iv), text + b"\x10" * 16)),
            ("'aes-256-ecb', key, nil", "{ padding = false }", by(algorithms.AES(key), modes.ECB(), text)),
            ("'aes-256-ctr', key, iv", "nil", by(algorithms.AES(key), modes.CTR(iv), text)),
            ("'rc4', key, nil", "nil", by(algorithms.ARC4(key), None, text)),
            ("'aes-256-gcm', key, iv", "{ aad = 'a' }", aead.AESGCM(key).encrypt(iv, text, b"a")),
            (
                "'chacha20-poly1305', key, iv:sub(5)",
                "nil",
                aead.ChaCha20Poly1305(key).encrypt(iv[4:], text, None),
            ),
        ]:
            cases[f"hex(swarm.encrypt({words}, text, {options}))"] = secret.hex()
            cases[f"swarm.decrypt({words}, {literal(secret)}, {options})"] = text.decode()
        self.check(cases, f"local key, iv, text = {literal(key)}, {literal(iv)}, {literal(text)}")

        private = rsa.generate_private_key(65537, 1024)
        public = [
            private.public_key().public_bytes(encoding, serialization.PublicFormat.SubjectPublicKeyInfo)
            for encoding in (serialization.Encoding.PEM, serialization.Encoding.DER)
        ]
        secrets = self.evaluate(f"hex(swarm.rsa_encrypt({literal(one)}, 'pin'))" for one in public)
        self.assertEqual(
            [private.decrypt(bytes.fromhex(one), padding.PKCS1v15()) for one in secrets], [b"pin"] * 2
        )

    def test_what_does_not_decode_is_refused(self):
        self.write("bomb", zlib.compress(bytes(65 << 20), 1))
        self.check_refusals(
            {
                "swarm.from_msgpack '\\221\\255\\255\\255\\255'": "from_msgpack: the data ends too soon",
                "swarm.from_msgpack '\\193'": "from_msgpack: a byte starts no value",
                "swarm.from_msgpack(('\\145'):rep(99))": "more than 32 deep",
                "swarm.from_msgpack '\\129\\192\\1'": "a map's key is nil",
                "swarm.inflate(io.open('bomb'):read '*a')": "inflate: the result passes 64 MiB",
                "swarm.inflate(swarm.deflate('abc'):sub(1, -3))": "inflate: the data ends too soon",
                "swarm.from_base64 'a*bc'": "from_base64: the text is not base 64",
                "swarm.from_hex 'abc'": "from_hex:",
                "swarm.hash('sha257', '')": "there is no hash 'sha257'",
                "swarm.encrypt('aes-128-cbc', 'short', '', '')": "aes-128-cbc needs a key of 16 bytes, not 5",
                "swarm.encrypt('aes-128-cbc', key, '', '')": "needs an IV of 16 bytes, not 0",
                "swarm.decrypt('aes-128-gcm', key, key, key .. key)": "decrypt: the data is damaged",
                "swarm.rsa_encrypt('no key', '')": "that is no RSA public key",
            },
            "local key = ('k'):rep(16)",
        )


class Protobuf(CodecTest):
    LOAD = 'local proto = swarm.protobuf { "proto/game.proto", "proto/old.proto" }'

    def setUp(self):
        super().setUp()
        self.write("proto/game.proto", SCHEMA)
        self.write("proto/old.proto", OLD)
        self.write(
            "proto/shared/kinds.proto", 'syntax = "proto3"; package game; enum Kind { NONE = 0; MAGE = 4; }'
        )

    def protoc(self, text):
        words = ["protoc", "-Iproto", "--encode=game.Hero", "proto/game.proto"]
        return subprocess.run(
            words, cwd=self.folder, input=text.encode(), capture_output=True, check=True
        ).stdout

    def test_messages_are_those_of_protoc_however_the_schema_was_saved(self):
        hero = self.protoc(
            f"""id: {BIG} debt: -5 name: "狼" salt: "ab" kind: MAGE pos: [1.5, 2] emote: "" level: 0
            bag {{ key: 1 value {{ count: 3 }} }} born {{ seconds: 9 }}"""
        )
        fields = dict(id=BIG, debt=-5, name="狼", salt="ab", kind="MAGE", pos=[1.5, 2], emote="", level=0)
        fields.update(bag={"1": {"count": 3}}, born={"seconds": 9, "nanos": 0}, pose="emote")
        empty = dict(id=0, debt=0, name="", salt="", kind="NONE", pos=[], bag={})
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.write("proto/game.proto", SCHEMA.replace("\n", "\r\n").encode(encoding))
            results = self.evaluate(
                [
                    f"swarm.to_json(proto:decode('game.Hero', {literal(hero)}))",
                    "swarm.to_json(proto:decode('Hero', '\\248\\1\\1'))",
                    "swarm.to_json(proto:decode('Login', proto:encode('Login', { user = 'u' })))",
                    "swarm.to_json { proto:enum('Kind').MAGE, proto:enum('Kind')[4] }",
                    f"hex(proto:encode('Hero', proto:decode('Hero', {literal(hero)})))",
                ],
                self.LOAD,
            )
            self.assertEqual(
                list(map(json.loads, results[:4])), [fields, empty, {"user": "u", "zone": 9}, [4, "MAGE"]]
            )
            self.assertEqual(results[4], hero.hex())

    def test_what_does_not_fit_the_schema_is_refused_by_field(self):
        self.write("broken.proto", 'syntax = "proto3";\nmessage A {\n  strng name = 1;\n}')
        self.write("lonely.proto", 'syntax = "proto3";\nimport "absent.proto";')
        self.check_refusals(
            {
                "proto:encode('Hro', {})": "no message 'Hro'. Did you mean 'Hero'?",
                "proto:encode('Hero', { nmae = 'x' })": "game.Hero has no field 'nmae'. Did you mean 'name'?",
                "proto:encode('Hero', { id = -1 })": "game.Hero.id must be an integer from 0 to",
                "proto:encode('Hero', { level = 1.5 })": "game.Hero.level must be an integer",
                "proto:encode('Hero', { name = '\\255' })": "game.Hero.name must be UTF-8",
                "proto:encode('Hero', { kind = 'MAJE' })": "must be a name in game.Kind",
                "proto:encode('Hero', { pos = { x = 1 } })": "game.Hero.pos must be a list",
                "proto:encode('Hero', { sitting = true, emote = '' })": "game.Hero.pose takes one field",
                "proto:encode('Login', {})": "game.Login needs user",
                "proto:decode('Login', '')": "decode: game.Login lacks user",
                "proto:decode('Hero', '\\26\\9a')": "decode: the bytes are not a game.Hero",
                "proto:decode('Hero', '\\24\\1')": "decode: game.Hero.name did not come as string",
                "swarm.protobuf 'broken.proto'": 'broken.proto:3:3: "strng" is not defined',
                "swarm.protobuf 'lonely.proto'": 'lonely.proto:2:1: Import "absent.proto" was not found',
                "swarm.protobuf 'absent.proto'": "absent.proto does not exist",
            },
            self.LOAD,
        )
