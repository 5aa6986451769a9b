"""Broken connections, crashes, stalls and moves."""
import signal

from fight import BareGame, Fight
from game import Command
from harness import wait_for
from stage import SEED, FightScenario, Scenario

NEVER = ("--checkpoint-ticks", 100000, "--checkpoint-seconds", 100000)


def counts(*numbers):
    return [Command(1, "count", {"n": n}) for n in numbers]


class Crashes(FightScenario):
    def test_a_crash_in_mid_fight_changes_no_command(self):
        game = self.start("--checkpoint-ticks", 7, seed=SEED)
        fight = Fight(game).play(10)
        wait_for(lambda: fight.play(1) and self.tap.durable() > 0)
        self.crash()
        fight.play(5)

        self.tap.lose_replies()
        fight.perceive()
        self.assertTrue(game.tick())
        game.poll_until(lambda: self.tap.answered() == game.time, "the reply that is lost")
        self.crash()
        fight.obey(game.settle())

        self.assert_undisturbed(fight.play(10))
        self.assertEqual(game.codes(), ["connected"] + ["disconnected", "connected"] * 2)

    def test_ticks_from_before_a_reload_run_again_under_their_own_version(self):
        game = self.start(*NEVER, seed=SEED)
        reference_server = self.serve("--state", "none", "--reload", "manual")
        fights = Fight(game).play(15), Fight(BareGame(reference_server, SEED)).play(15)
        self.write_script(rage=100)
        for server in self.server, reference_server:
            self.assertEqual(server.http("POST", "/api/reload")[0], 200)
        for fight in fights:
            fight.play(2)
        versions = [reply["version"] for reply in self.tap.replies if reply["op"] == "commands"]
        self.crash()
        self.assertEqual(fights[0].play(15).history, fights[1].play(15).history)
        self.assertEqual(len(set(versions)), 2)
        self.assertEqual([one.get("version") for one in self.tap.sent("tick")[-32:-15]], versions)

    def test_a_crash_in_the_middle_of_resending(self):
        game = self.start(*NEVER, seed=SEED)
        fight = Fight(game).play(12)
        self.tap.refuse("tick", "unavailable")
        self.crash()
        game.await_notice("connected", 3)
        self.crash()
        self.assert_undisturbed(fight.play(12))

    def test_a_crash_after_the_server_stored_ticks_whose_replies_were_lost(self):
        game = self.start("--checkpoint-ticks", 1, max_in_flight=1000)
        game.spawn(1, "counter")
        game.step()
        self.tap.lose_replies()
        game.poll_until(lambda: game.tick() and self.tap.durable() > 3, "a checkpoint")
        self.crash()
        self.assertEqual(game.settle(), counts(*range(2, game.time + 1)))

    def test_state_lost_is_final_and_a_new_world_starts_over(self):
        game = self.start()
        game.spawn(1, "counter")
        game.step()
        self.crash("--state", "empty")
        self.assert_ends(game, "state_lost")
        self.assertEqual(game.ask("list"), ("failed", "state_lost"))
        game.open(addresses=self.tap.address)
        game.spawn(1, "counter")
        self.assertEqual(game.step(), counts(1))


class Buffer(Scenario):
    def overflow(self, *flags):
        game = self.start(*flags, buffer_bytes=20000)
        game.spawn(1, "counter", x="x" * 30000)
        self.assertEqual(game.step() + game.step() + game.step(), counts(1, 2, 3))
        self.assertEqual(game.codes(), ["connected", "resume_lost"])
        return game

    def test_a_full_buffer_plays_on_and_survives_a_broken_connection(self):
        game = self.overflow(*NEVER)
        game.set(1, x="y" * 30000)
        game.step()
        self.tap.cut()
        self.assertEqual([game.step(), game.codes().count("resume_lost")], [counts(5), 1])

    def test_a_crash_with_a_full_buffer_gives_state_lost_not_wrong_commands(self):
        game = self.overflow(*NEVER)
        self.crash()
        self.assert_ends(game, "state_lost")

    def test_exact_resume_comes_back_once_the_server_has_caught_up(self):
        game = self.overflow("--checkpoint-ticks", 3)
        wait_for(lambda: game.step() and "resume_restored" in game.codes())
        self.crash()
        self.assertEqual(game.step(), counts(game.time))

    def test_durable_ticks_leave_the_buffer(self):
        game = self.start("--checkpoint-ticks", 2, buffer_bytes=20000)
        game.spawn(1, "counter")
        for letter in "abc":
            game.set(1, x=letter * 12000)
            large = game.time + 1
            while self.tap.durable() < large:
                game.step()
                # Ticks that ran on during a slow write would fill the buffer.
                wait_for(lambda: self.server.metric("brainyard_checkpoint_queued_bytes") == 0)
                self.assertLess(game.time, large + 50)
        self.assertEqual(game.codes(), ["connected"])


class Connections(FightScenario):
    def test_ticks_whose_replies_were_lost_do_not_run_twice(self):
        game = self.start()
        game.spawn(1, "counter")
        game.step()
        self.tap.lose_replies()
        self.assertEqual([game.tick() for _ in range(5)], [True] * 4 + [False])
        game.call("export", 1)
        game.poll_until(lambda: self.tap.replies[-1]["op"] == "exported", "the replies that are lost")
        self.tap.cut()
        self.assertEqual(game.answer()[0], "exported")
        self.assertEqual(game.step(), counts(2, 3, 4, 5, 6))

    def test_a_reply_in_parts_is_handled_once_though_its_end_was_lost(self):
        game = self.start("--max-frame-bytes", 4096)
        agents = range(1, 21)
        for agent in agents:
            game.spawn(agent, "echo", x=f"{agent:500}")
            game.step()
        self.tap.pass_reply = lambda codec, frame, reply: [frame if reply.get("more") else frame[:9]]
        game.tick()
        game.poll_until(
            lambda: self.tap.answered() == 21 and not self.tap.replies[-1].get("more"), "the parts"
        )
        self.assertTrue(self.tap.replies[-2].get("more"))
        game.call("poll")
        self.tap.cut()
        self.assertEqual(game.settle(), [Command(agent, "echo", {"x": f"{agent:500}"}) for agent in agents])
        brains = game.ask("export", *agents)[1]
        self.assertEqual([len(set(brains)), self.tap.replies[-2].get("more")], [20, True])

    def test_destroy_whose_reply_was_lost_counts_as_done(self):
        game = self.start()
        game.step()
        self.tap.lose_replies()
        game.call("destroy")
        game.poll_until(lambda: self.tap.replies[-1]["op"] == "closed", "the reply that is lost")
        self.tap.cut()
        self.assertEqual([game.answer()[0], game.call("failure")], ["destroyed", "-"])

    def test_not_owner_is_final_whether_connected_or_not(self):
        game = self.start()
        game.step()  # Or this first `open` could arrive after the next, and take the world from it.
        for cut in False, True:
            game.open(addresses=self.tap.address)
            game.step()
            self.server.connect().open("w")
            if cut:
                self.tap.cut()
            self.assert_ends(game, "not_owner")

    def test_a_late_open_from_a_connection_that_was_given_up_is_no_new_owner(self):
        game = self.start()
        game.spawn(1, "counter")
        game.step()
        epoch = next(reply["epoch"] for reply in self.tap.replies if reply["op"] == "opened")
        self.assertEqual(self.server.connect().open("w", epoch=epoch)["op"], "opened")
        self.assertEqual(game.step(), counts(2))

    def test_passing_refusals_are_tried_again(self):
        game = self.start(seed=SEED)
        fight = Fight(game).play(4)
        for refusals in [
            [("tick", "unavailable"), ("open", "draining")],
            [("tick", "draining"), ("open", "unavailable")],
            [("tick", "unknown_world"), ("open", "limit")],
            [("tick", "moved"), ("open", "moved")],
        ]:
            for op, code in refusals:
                self.tap.refuse(op, code)
            fight.play(4)
            self.assertEqual(self.tap.refusals, [])
        self.assert_undisturbed(fight)
        self.assertEqual(game.codes(), ["connected"] + ["disconnected", "connected"] * 4)

    def test_moved_is_followed_for_one_connection(self):
        server = self.serve()
        home, away = self.new_tap(server), self.new_tap(server)
        home.refuse("open", "moved", address=self.dead_address())
        home.refuse("open", "moved", address=away.address)
        game = self.new_game()
        game.open(addresses=home.address, seed=SEED)
        fight = Fight(game).play(8)
        away.cut()
        self.assert_undisturbed(fight.play(8))
        self.assertEqual([one["tick"] for one in away.sent("tick")], [*range(1, 9)])
        self.assertEqual([one["tick"] for one in home.sent("tick")], [*range(9, 17)])

    def test_a_silent_server_is_left_for_the_next_address(self):
        server = self.serve()
        silent, sound = self.new_tap(server), self.new_tap(server)
        silent.lose_replies()
        game = self.new_game()
        game.open(addresses=f"{silent.address},{sound.address}", timeout=0.5)
        game.spawn(1, "counter")
        self.assertEqual(game.step(), counts(1))
        self.assertEqual(silent.sent("open"), [], "a stalled server would open the world afresh on waking")
        silent.mend()
        sound.lose_replies()
        self.assertEqual(game.step(), counts(2))

    def test_asking_again_and_again_does_not_put_off_the_timeout(self):
        game = self.start(timeout=0.5)
        game.step()
        self.tap.lose_replies()
        game.notices.clear()
        game.poll_until(lambda: game.call("list") or "disconnected" in game.codes(), "the timeout")


class Stalls(Scenario):
    """The server stays stopped until the calls have returned, so one that waits for it never returns."""

    def test_a_stalled_server_blocks_no_frame_and_gets_the_newest_values(self):
        server, game = self.serve(), self.new_game()
        game.open(addresses=server.address, timeout=600, max_in_flight=3)
        for agent in 1, 2, 3:
            game.spawn(agent, "echo" if agent == 1 else "listener")
        game.step()
        self.stall(server)
        sent = []
        for frame in range(30):
            game.set(1, x=frame)
            if frame < 3:  # 5.4 MB in all: more than the sockets hold.
                for agent in 2, 3:
                    game.set(agent, ballast=str(frame) * 900_000)
            sent.append(game.tick())
            game.call("poll")
        self.assertEqual([sent, game.take()], [[True] * 3 + [False] * 27, []])
        server.process.send_signal(signal.SIGCONT)
        self.assertEqual([one.args["x"] for one in game.step()], [0, 1, 2, 29])
        self.assertEqual(game.codes(), ["connected"])

    def test_nor_does_one_that_stalls_before_the_world_is_open(self):
        server, game = self.serve(), self.new_game()
        self.stall(server)
        game.open(addresses=server.address, timeout=600)
        game.spawn(1, "counter")
        for _ in range(10):
            self.assertFalse(game.tick())
            game.call("poll")
        server.process.send_signal(signal.SIGCONT)
        self.assertEqual(game.step(), counts(1))
