"""Slow, silent, vanishing and foreign peers, running out of descriptors, and stopping."""
import json
import resource
import signal
import socket
import struct
import time
import unittest

from harness import BRIEF, PATIENCE, ProjectTest, built_with, command, tree, wait_for

LOUD = [{"agent": 1, "tree": "t", "vars": {"x": "x" * 200000}}]
QUIET = [{"agent": 1, "tree": "t"}]


def ticks(first, last, world="w"):
    lines = (
        json.dumps({"op": "tick", "world": world, "tick": tick, "time": tick})
        for tick in range(first, last + 1)
    )
    return "".join(line + "\n" for line in lines).encode()


def reset(client):
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


class PeerTest(ProjectTest):
    def start(self, *flags, **options):
        self.write("trees/t.json", tree(command("a", input=["x"])))
        self.server = self.serve(*flags, **options)
        self.bystander = self.server.connect()
        self.bystander.open("bystander")
        self.bystander.tick("bystander", spawn=QUIET)

    def assert_bystander_is_served(self, count=1):
        for _ in range(count):
            self.assertEqual(self.bystander.actions("bystander"), ["a"])

    def tick_of(self, world):
        return self.server.http("GET", f"/api/worlds?match={world}")[1]["worlds"][0]["tick"]

    def wait_until_stalled(self, world):
        """Gives the tick at which a world stands still while the bystander goes on."""

        def stalled():
            before = self.tick_of(world)
            self.assert_bystander_is_served(50)
            return before > 5 and self.tick_of(world) == before and before

        return wait_for(stalled, "the world to stall")

    def loud_client(self, spawn=LOUD):
        client = self.server.connect()
        client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 256 << 10)
        client.open()
        client.tick(spawn=spawn)
        return client


class SlowReaders(PeerTest):
    def test_a_slow_reader_slows_only_itself_and_loses_nothing(self):
        self.start("--max-unsent-bytes", "256KiB", "--max-queued-requests", 16)
        client = self.loud_client()
        client.send(ticks(2, 100))
        self.assertLess(self.wait_until_stalled("w"), 60)
        self.assertLessEqual(self.server.metric("brainyard_queued_requests"), 17)
        self.assertEqual([client.receive()["tick"] for _ in range(99)], list(range(2, 101)))

    def test_a_stalled_connection_does_not_keep_its_world_from_a_reconnect(self):
        self.start("--max-unsent-bytes", "256KiB")
        self.loud_client().send(ticks(2, 100))
        self.wait_until_stalled("w")
        client = self.server.connect()
        self.assertLess(client.open(epoch=1)["tick"], 100)
        self.assertEqual(client.actions(), ["a"])

    def test_a_free_running_clock_stops_while_nobody_reads(self):
        self.start("--max-unsent-bytes", "256KiB")
        client = self.loud_client()
        client.open(hz=1000)
        stalled_at = self.wait_until_stalled("w")
        self.assertEqual(
            [client.receive()["tick"] for _ in range(stalled_at + 20)], list(range(2, stalled_at + 22))
        )


class OddPeers(PeerTest):
    def test_a_request_may_come_a_byte_at_a_time(self):
        self.start()
        client = self.server.connect()
        for byte in '\ufeff {"op":"ping","ref":"狼"}\r\n'.encode():
            client.send(bytes([byte]))
            self.assert_bystander_is_served()
        self.assertEqual(client.receive(), {"op": "pong", "ref": "狼"})

    def test_clients_that_vanish_at_any_point_leave_nothing_behind(self):
        self.start("--linger", 0)
        crowd = [{"agent": agent, "tree": "t"} for agent in range(2000)]
        for number in range(12):
            world = f"gone{number}"
            stream = json.dumps({"op": "open", "world": world}) + "\n"
            stream += json.dumps({"op": "tick", "world": world, "tick": 1, "time": 1, "spawn": crowd}) + "\n"
            stream = stream.encode() + ticks(2, 5, world)
            client = self.server.connect()
            client.send(stream[: len(stream) * number // 8])
            reset(client) if number % 2 else client.close()
            self.assert_bystander_is_served()
        wanted = {"connections": 1, "worlds": 1, "agents": 1}
        wait_for(lambda: wanted.items() <= self.server.status().items(), "only the bystander to be left")

    def test_a_cut_off_request_is_refused_and_changes_nothing(self):
        self.start()
        client = self.loud_client(QUIET)
        client.send(b'{"op":"tick","world":"w","tick":2,"time":2,"despawn":[1]')
        client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual([client.receive()["code"], client.receive()], ["bad_message", None])
        opened = self.server.connect().open()
        self.assertEqual([opened["tick"], opened["agents"]], [1, 1])

    def test_a_web_page_cannot_smuggle_a_request_to_the_game_port(self):
        self.start()
        client = self.server.connect()
        client.send(
            b"POST / HTTP/1.1\r\nContent-Type: text/plain\r\n\r\n"
            b'{"op":"open","world":"bystander","fresh":true}\n'
        )
        self.assertEqual([client.receive()["code"], client.receive()], ["bad_message", None])
        self.assert_bystander_is_served()

    def test_a_silent_peer_is_dropped_and_a_talking_one_is_not(self):
        self.start("--idle-timeout", BRIEF, "--handshake-timeout", 0.5)
        silent = self.server.connect()
        with socket.create_connection(("127.0.0.1", self.server.admin_port), PATIENCE) as unfinished:
            unfinished.sendall(b"GET /healthz HTTP/1.1\r\n")
            wait_for(lambda: self.assert_bystander_is_served() or "--idle-timeout" in self.server.log())
            self.assertEqual([silent.receive(), unfinished.recv(1)], [None, b""])
        self.assert_bystander_is_served()

    def test_a_reply_is_not_held_back_until_the_one_before_is_acknowledged(self):
        # The large request goes to a worker, so the two replies are written apart. Under Nagle's algorithm
        # every round would then take 40 ms or more, however idle the machine.
        self.start()
        ping = b'{"op":"ping"}'
        proto_ping = b"\x5a\x00"
        for preamble, frames, read in [
            (b"", ping + b"\n" + ping.ljust(40000) + b"\n", lambda reader: reader.readline()),
            (
                b"BRNY",
                b"".join(struct.pack(">I", len(one)) + one for one in (proto_ping, proto_ping * 20000)),
                lambda reader: reader.read(*struct.unpack(">I", reader.read(4))),
            ),
        ]:
            client = self.server.connect()
            client.send(preamble)
            times = []
            for _ in range(60):
                began = time.monotonic()
                client.send(frames)
                self.assertTrue(read(client.reader) and read(client.reader))
                times.append(time.monotonic() - began)
            self.assertLess(min(times[30:]), 0.039)


class Descriptors(PeerTest):
    def crowd_comes_and_goes(self, while_waiting):
        crowd = [self.server.connect() for _ in range(200)]
        while_waiting()
        self.assert_bystander_is_served(20)
        for client in crowd:
            client.close()

    def assert_new_clients_are_served(self):
        wait_for(lambda: self.server.connect().ask("ping")["op"] == "pong", "room for a new client")
        self.assertLess(self.server.log().count("\n"), 60)

    def test_games_cannot_take_the_descriptors_that_reload_and_the_admin_port_need(self):
        self.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
        self.server.wait_for_log("limit of 64 file descriptors")

        def reload():
            self.write("trees/other.json", tree(command("b")))
            self.assertEqual(self.server.http("POST", "/api/reload")[0], 200)

        self.crowd_comes_and_goes(reload)
        self.assert_new_clients_are_served()

    @unittest.skipIf(built_with("undefined"), "UBSan needs descriptors of its own")
    def test_with_no_descriptor_left_worlds_tick_and_nothing_spins(self):
        self.start("--reload", "manual")
        process = self.server.process.pid
        before = resource.prlimit(process, resource.RLIMIT_NOFILE)
        resource.prlimit(process, resource.RLIMIT_NOFILE, (64, before[1]))
        began = time.monotonic()
        self.crowd_comes_and_goes(lambda: self.server.wait_for_log("cannot accept connections"))
        self.assert_new_clients_are_served()
        tries = self.server.metric('brainyard_accept_errors_total{port="game"}')
        self.assertLess(tries, 2 + (time.monotonic() - began) * 100)


class Stopping(PeerTest):
    def test_sigterm_finishes_the_ticks_in_hand_and_exits_with_0(self):
        self.start()
        client = self.server.connect()
        client.open()
        client.tick(spawn=[{"agent": agent, "tree": "t"} for agent in range(5000)])
        client.send(ticks(2, 20))
        wait_for(lambda: self.server.metric("brainyard_ticks_total") > 2)
        self.server.process.send_signal(signal.SIGTERM)
        self.assertEqual([reply["tick"] for reply in iter(client.receive, None)], list(range(2, 21)))
        self.assertEqual(self.server.process.wait(PATIENCE), 0)

    def test_a_reader_that_never_reads_does_not_keep_the_server_from_stopping(self):
        self.start("--shutdown-timeout", 0.1, "--max-unsent-bytes", "256KiB")
        self.loud_client().send(ticks(2, 100))
        self.wait_until_stalled("w")
        self.assertEqual(self.server.stop(), 0)

    def test_an_address_in_use_is_a_plain_failure(self):
        self.start()
        done = self.brainyard(
            "serve", "--listen", self.server.address, "--admin", "127.0.0.1:0", "--state", "none", status=1
        )
        self.assertIn(f"cannot listen on {self.server.address}: Address already in use", done.stderr)
