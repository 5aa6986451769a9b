"""Real servers that share their worlds through a real Redis."""
from fight import Fight
from fleet import PASSWORD, SHORT_LEASE, Redis, Relay
from harness import wait_for
from stage import SEED, FightScenario


class Fleet(FightScenario):
    def setUp(self):
        super().setUp()
        redis = Redis(self.folder)
        self.addCleanup(redis.kill)
        redis.settle()
        self.relay = Relay(redis.path)
        self.addCleanup(self.relay.close)

    def member(self, lease):
        """A server whose address, also in `moved`, is its tap's."""
        tap, state = self.new_tap(), f"redis://:{PASSWORD}@127.0.0.1:{self.relay.port}"
        server = self.serve(
            "--state", state, "--lease", lease, "--advertise", tap.address, "--checkpoint-ticks", 7
        )
        tap.port = server.port
        return server, tap

    def refusals(self, tap):
        return {reply["code"] for reply in tap.replies if reply["op"] == "error"}

    def test_a_fight_follows_moved_and_comes_back_after_a_drain(self):
        (holder, away), (_, home) = self.member(lease=300), self.member(lease=300)
        holder.connect().open("w")
        game = self.new_game()
        game.open(addresses=home.address, seed=SEED, timeout=600)
        fight = Fight(game).play(12)
        self.assertEqual([self.refusals(home), away.answered(), home.answered()], [{"moved"}, 12, 0])
        self.brainyard("ctl", "drain", "--admin", holder.admin_address)
        self.assert_undisturbed(fight.play(12))
        self.assertEqual([one["tick"] for one in home.sent("tick")], [*range(13, 25)])

    def test_a_fight_goes_on_at_another_server_when_its_own_is_killed(self):
        members = self.member(SHORT_LEASE), self.member(SHORT_LEASE)
        game = self.new_game()
        game.open(addresses=",".join(tap.address for _, tap in members), seed=SEED, timeout=600)
        fight = Fight(game).play(10)
        wait_for(lambda: fight.play(1) and any(tap.durable() for _, tap in members))
        (holder, tap), (_, other) = sorted(members, key=lambda member: -member[1].answered())
        tap.port = None
        holder.kill()
        self.assert_undisturbed(fight.play(10))
        self.assertEqual(other.answered(), game.time)
