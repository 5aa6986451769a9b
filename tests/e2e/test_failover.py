"""Three servers behind HAProxy on one Redis: whatever befalls them, games apply an undisturbed run's bytes.

FAILOVER_ROUNDS sets how often every kind of trouble comes, and FAILOVER_SEED its order and moments.
"""
import collections
import os
import random
import signal

from fleet import PASSWORD, Balancer, Player, Redis, Relay
from harness import PATIENCE, freeze, wait_for
from resending import AHEAD, Game, Refused, ResendingTest

ROUNDS = int(os.environ.get("FAILOVER_ROUNDS", 1))
SEED = int(os.environ.get("FAILOVER_SEED", 1))
LEASE = 2
INTERVAL = 5
WORLDS = 4


class Place:
    """Where one server after another runs, with a relay for each way in and out."""

    def __init__(self, redis):
        self.game, self.admin, self.store = self.relays = Relay(), Relay(), Relay(redis.path)
        self.server = None


class Failover(ResendingTest):
    def setUp(self):
        super().setUp()
        self.chance = random.Random(SEED)
        self.edition = 0
        self.redis = Redis(self.folder)
        self.addCleanup(self.redis.kill)
        self.places = [Place(self.redis) for _ in range(3)]
        for place in self.places:
            for relay in place.relays:
                self.addCleanup(relay.close)
            self.start(place)
        balancer = Balancer(self.folder, [(place.game, place.admin) for place in self.places])
        self.addCleanup(balancer.close)
        self.players = [Player(Game(f"zone{n}", SEED + n), balancer.port, LEASE) for n in range(WORLDS)]
        for player in self.players:
            self.addCleanup(player.close)

    def start(self, place):
        url = f"redis://:{PASSWORD}@127.0.0.1:{place.store.port}"
        flags = ["--state", url, "--lease", LEASE, "--checkpoint-ticks", INTERVAL, "--reload", "manual"]
        place.server = self.serve(*flags)
        self.push(place.server, self.edition)
        place.game.target, place.admin.target = place.server.port, place.server.admin_port

    def end(self, place):
        """So that nothing is sent to ports that have become somebody else's."""
        place.game.target = place.admin.target = None

    def play(self, at_least=1):
        for player in self.players:
            player.play(at_least + self.chance.randrange(3 * INTERVAL))
            if player.connected:
                player.game.send_ahead()

    def worlds_at(self, place):
        return [one["world"] for one in place.server.http("GET", "/api/worlds")[1]["worlds"]]

    def victim(self):
        """The place with the most worlds, and a game that is connected to it."""
        while True:
            self.play()
            place = max(self.places, key=lambda one: len(self.worlds_at(one)))
            worlds = self.worlds_at(place)
            for player in self.players:
                if player.game.world in worlds:
                    return place, player

    def hear_out(self, player):
        """Plays until no request is under way."""
        player.game.ahead = 1
        player.play(AHEAD)
        player.game.ahead = AHEAD

    def leave_a_witness(self, player):
        """The game carries on over a new connection. Gives the old one, and a tick to send on it."""
        self.hear_out(player)
        game = player.game
        witness, game.client, player.connected = game.client, None, False
        self.addCleanup(witness.close)
        witness.socket.settimeout(PATIENCE)
        return witness, {"op": "tick", "world": game.world, "tick": game.made + 1, "time": game.made}

    def stored(self):
        keys = sorted(self.redis.ask("KEYS", "brainyard:world:*"))
        return [self.redis.ask("HMGET", key, "claim", "checkpoint-a", "checkpoint-b") for key in keys]

    def isolate(self, silence, revive):
        """A server that comes back must neither answer for nor store the worlds that others now have."""
        place, player = self.victim()
        witness, tick = self.leave_a_witness(player)
        silence(place)
        for player in self.players:
            player.play(3 * INTERVAL)
            self.hear_out(player)
        for other in self.places:
            if other is not place:
                self.worlds_at(
                    other
                )  # Once a world has been visited, its last tick has begun its checkpoint.
                wait_for(lambda: other.server.metric("brainyard_checkpoint_queued_bytes") == 0)
        before = self.stored()
        witness.send(tick)
        revive(place)
        self.assertEqual(witness.receive().get("code"), "unavailable")
        wait_for(lambda: place.server.status()["worlds"] == 0)
        wait_for(lambda: place.server.metric("brainyard_lease_missing") == 0)
        self.assertEqual(self.stored(), before)

    def kill(self):
        place, _ = self.victim()
        # Only this server has run the new version, so the next owner needs it from Redis.
        self.edition += 1
        version = self.push(place.server, self.edition)
        if place.server.metric("brainyard_state_write_errors_total") > 0:  # Redis was slow.
            wait_for(lambda: self.redis.ask("EXISTS", f"brainyard:version:{version}"))
        self.play()
        self.end(place)
        place.server.kill()
        self.play()
        self.start(place)

    def pause(self):
        self.isolate(
            lambda place: freeze(place.server.process),
            lambda place: place.server.process.send_signal(signal.SIGCONT),
        )

    def part_from_everything(self):
        self.isolate(
            lambda place: [relay.cut() for relay in place.relays],
            lambda place: [relay.mend() for relay in place.relays],
        )

    def part_from_redis(self):
        """Its games play on until its lease runs out, and its checkpoints reach Redis long after that."""
        place, _ = self.victim()
        place.store.cut()
        while place.server.status()["worlds"] > 0:
            self.play()
        self.play(3 * INTERVAL)
        place.store.mend()

    def restart_redis(self):
        self.redis.kill()
        self.redis.start()

    def upgrade(self):
        self.edition += 1
        for place in self.places:
            self.play()
            done = self.brainyard("ctl", "drain", "--admin", place.server.admin_address)
            self.assertEqual(done.stdout, "draining, with 0 worlds\n")
            self.play()
            self.end(place)
            self.assertEqual(place.server.stop(), 0)
            self.start(place)

    def test_games_never_notice_and_lost_data_is_owned_up_to(self):
        troubles = [self.kill, self.pause, self.part_from_everything, self.part_from_redis]
        troubles = (troubles + [self.restart_redis, self.upgrade]) * ROUNDS
        self.chance.shuffle(troubles)
        for trouble in troubles:
            self.play()
            trouble()
        self.play(3 * INTERVAL)
        games = [player.game for player in self.players]
        refusals = collections.Counter(code for player in self.players for code in player.refusals)
        print(
            f"{len(troubles)} troubles; {sum(game.applied for game in games)} ticks, "
            f"{sum(game.rerun for game in games)} run again; games that met each refusal: {dict(refusals)}"
        )
        self.assertGreater(sum(game.rerun for game in games), 0)

        for player in self.players:
            while player.game.durable == 0:
                player.play(1)
        self.redis.ask("FLUSHALL")
        for player in self.players:
            with self.assertRaises(Refused) as caught:
                wait_for(lambda: player.play(INTERVAL), "a refusal")
            self.assertEqual(caught.exception.code, "state_lost")
        self.assert_undisturbed(*games)
