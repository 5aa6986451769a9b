"""Bad messages get their error, change nothing and disturb no other connection, in either encoding."""
import json
import socket
import statistics
import struct
import time

from harness import ProjectTest, command, node, tree
from protobuf_client import framed, speak_protobuf, to_request

FRAME_BYTES = 1 << 19
# Were any part of this tick to apply, the counter would be gone.
HARMFUL = {"op": "tick", "world": "w", "ref": "mine", "tick": 2, "time": 2, "despawn": [1]}


def nested_lists(depth):
    return [nested_lists(depth - 1)] if depth else 1


class EitherEncoding:
    """Subclasses give connect(), payload(message) and frame(payload)."""

    def setUp(self):
        super().setUp()
        self.write(
            "trees/count.json",
            tree(
                node(
                    "Sequence", node("Calculate", value="n + 1", output=["n"]), command("count", input=["n"])
                )
            ),
        )
        self.server = self.serve("--max-frame-bytes", FRAME_BYTES)
        self.client, self.bystander = self.connect(), self.connect()
        for client, world in ((self.client, "w"), (self.bystander, "other")):
            client.open(world)
            client.tick(world, spawn=[{"agent": 1, "tree": "count", "vars": {"n": 0}}])

    def assert_counts_on(self, client, world):
        reply = client.tick(world)
        self.assertEqual(reply["commands"], [{"agent": 1, "action": "count", "args": {"n": reply["tick"]}}])

    def assert_nothing_changed(self):
        self.assert_counts_on(self.bystander, "other")
        self.assert_counts_on(self.client, "w")

    def refusal_of(self, payload, code):
        self.client.send(self.frame(payload))
        reply = self.client.receive()
        self.assertEqual((reply["op"], reply.get("code")), ("error", code), reply)
        return reply

    def reconnect(self):
        self.client = self.connect()
        self.assertEqual(self.client.open()["tick"], 1)

    def test_a_message_that_is_cut_short_is_refused(self):
        payload = self.payload(HARMFUL)
        for size in range(1, len(payload)):
            self.refusal_of(payload[:size], "bad_message")
        self.assert_nothing_changed()

    def test_a_connection_that_ends_in_mid_frame_applies_none_of_it(self):
        self.client.send(self.frame(self.payload(HARMFUL))[:-3])
        self.assert_counts_on(self.bystander, "other")
        self.client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual(self.client.receive()["code"], "bad_message")
        self.assertIsNone(self.client.receive())
        self.reconnect()
        self.assert_nothing_changed()

    def test_a_frame_at_the_limit_is_taken_and_one_byte_more_closes_the_connection(self):
        def padded(size):
            spare = len(self.payload({"op": "hello", "token": "x" * 20000})) - 20000
            return self.payload({"op": "hello", "token": "x" * (size - spare)})

        self.assertEqual(len(padded(FRAME_BYTES)), FRAME_BYTES)
        self.client.send(self.frame(padded(FRAME_BYTES)))
        self.assertEqual(self.client.receive()["op"], "welcome")
        self.assertIn("frame_bytes", self.refusal_of(padded(FRAME_BYTES + 1), "too_large")["message"])
        self.assertIsNone(self.client.receive())
        self.reconnect()
        self.assert_nothing_changed()

    def test_a_fault_late_in_a_message_undoes_all_of_it(self):
        uneven = {**HARMFUL, "columns": [{"agents": [1], "vars": {"n": [5, 6]}}]}
        self.assertEqual(self.refusal_of(self.payload(uneven), "bad_message")["ref"], "mine")
        garbled = self.payload({**HARMFUL, "shared": {"a": "TEXT"}}).replace(b"TEXT", b"\xff\xfe\xfd\xfc")
        self.assertIn("UTF-8", self.refusal_of(garbled, "bad_message")["message"])
        deep = self.payload({**HARMFUL, "shared": {"a": nested_lists(33)}})
        self.assertIn("value_depth", self.refusal_of(deep, "limit")["message"])
        self.assert_nothing_changed()

    def test_ticks_out_of_order_are_refused(self):
        for number in (0, 3, 2**64 - 1):
            self.assertEqual(
                self.refusal_of(self.payload({**HARMFUL, "tick": number}), "bad_tick")["expected"], 2
            )
        for seconds in (0.5, 1e300):
            self.refusal_of(self.payload({**HARMFUL, "time": seconds}), "bad_time")
        self.refusal_of(self.payload({**HARMFUL, "world": "unopened"}), "unknown_world")
        self.refusal_of(self.payload({**HARMFUL, "world": "other"}), "not_owner")
        self.assert_nothing_changed()

    def test_a_refusal_keeps_its_place_among_requests_sent_ahead(self):
        messages = [
            {"op": "tick", "world": "w", "tick": 2, "time": 2},
            {**HARMFUL, "tick": 3, "columns": [{"agents": [], "vars": {"n": [5]}}]},
            {"op": "tick", "world": "w", "tick": 3, "time": 3},
        ]
        self.client.send(b"".join(self.frame(self.payload(message)) for message in messages))
        replies = [self.client.receive() for _ in messages]
        self.assertEqual([reply["op"] for reply in replies], ["commands", "error", "commands"])
        self.assertEqual(replies[2]["commands"][0]["args"], {"n": 3})

    def test_small_ticks_meet_no_floor_from_delayed_acks(self):
        # That fault holds up nearly every round trip by 40 ms, so the quickest quarter
        # tells it from a busy machine.
        tick = 1
        for at_once in (1, 2):
            round_trips = []
            for _ in range(100):
                start = time.monotonic()
                for _ in range(at_once):
                    tick += 1
                    self.client.send({"op": "tick", "world": "w", "tick": tick, "time": tick})
                self.assertEqual(
                    [self.client.receive()["op"] for _ in range(at_once)], ["commands"] * at_once
                )
                round_trips.append(time.monotonic() - start)
            self.assertLess(statistics.quantiles(round_trips)[0], 0.035)


class JsonLines(EitherEncoding, ProjectTest):
    def connect(self):
        return self.server.connect()

    def payload(self, message):
        return json.dumps(message).encode()

    def frame(self, payload):
        return payload + b"\r\n"

    def test_an_unknown_field_is_refused_with_the_nearest_name(self):
        self.assertIn(
            '"set"', self.refusal_of(self.payload({**HARMFUL, "sett": []}), "bad_message")["message"]
        )
        self.assert_nothing_changed()

    def test_200000_nested_lists_are_refused_by_the_limit(self):
        payload = self.payload({**HARMFUL, "shared": {"a": "HERE"}}).replace(
            b'"HERE"', b"[" * 200000 + b"]" * 200000
        )
        self.assertIn("value_depth", self.refusal_of(payload, "limit")["message"])
        self.assert_nothing_changed()

    def test_a_peer_that_speaks_neither_encoding_gets_one_line_and_is_dropped(self):
        stranger = self.server.connect()
        stranger.send(b"GET / HTTP/1.1\r\n\r\n" + self.frame(self.payload({"op": "open", "world": "w"})))
        self.assertEqual(stranger.receive()["code"], "bad_message")
        self.assertIsNone(stranger.receive())
        self.assert_nothing_changed()


class Protobuf(EitherEncoding, ProjectTest):
    def connect(self):
        return speak_protobuf(self.server.connect())

    def payload(self, message):
        return to_request(message).SerializeToString()

    def frame(self, payload):
        return framed(payload)

    def test_an_unknown_field_is_refused_by_its_number(self):
        self.assertIn(
            "field 15", self.refusal_of(self.payload(HARMFUL) + b"\x78\x01", "bad_message")["message"]
        )
        self.assert_nothing_changed()

    def test_an_empty_frame_and_noise_are_refused(self):
        for payload in (b"", b"\xff" * 64, json.dumps(HARMFUL).encode()):
            self.refusal_of(payload, "bad_message")
        self.assert_nothing_changed()

    def test_a_huge_length_is_refused_before_its_bytes_come(self):
        self.client.send(struct.pack(">I", 2**32 - 1))
        self.assertEqual(self.client.receive()["code"], "too_large")
        self.reconnect()
        self.assert_nothing_changed()
