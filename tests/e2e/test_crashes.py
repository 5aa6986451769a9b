"""A game that resends after `kill -9` applies the very bytes of an undisturbed run.

CRASH_KILLS sets the number of kills, and CRASH_SEED their moments.
"""
import os
import random
import time

from harness import wait_for
from resending import AHEAD, Game, ResendingTest

KILLS = int(os.environ.get("CRASH_KILLS", 15))
SEED = int(os.environ.get("CRASH_SEED", 1))
INTERVAL = 10
FLAGS = [
    "--checkpoint-ticks",
    INTERVAL,
    "--checkpoint-seconds",
    3600,
    "--reload",
    "manual",
    "--keep-versions",
    2,
]


class Crashes(ResendingTest):
    def play(self, ticks):
        """A real game's pace lets a checkpoint be written within a few ticks. This one waits for that."""
        for _ in range(ticks):
            self.game.step()
            if self.game.heard % INTERVAL == AHEAD:
                wait_for(lambda: self.server.metric("brainyard_checkpoint_queued_bytes") == 0)

    def writing(self):
        return any((self.folder / "brainyard-state/worlds").glob("*/.*.tmp"))

    def play_into_a_write(self):
        """A write can be over before it is seen, so this gives up after some."""
        for _ in range(20):
            self.play(INTERVAL - self.game.heard % INTERVAL)
            deadline = time.monotonic() + 0.05
            while time.monotonic() < deadline:
                if self.writing():
                    return

    def test_a_resending_game_applies_the_commands_of_an_undisturbed_run(self):
        chance = random.Random(SEED)
        game = self.game = Game(seed=SEED)
        in_a_write = 0
        for kill in range(KILLS + 1):
            self.server = self.serve(*FLAGS)
            if kill == 0:
                self.push(self.server, 0)
            game.connect(self.server.connect())
            self.play(chance.randrange(3 * INTERVAL) if kill < KILLS else 30)
            if kill % 3 == 1:
                self.push(self.server, kill)
                self.play(chance.randrange(2 * AHEAD))
            if kill % 3 == 2:
                self.play_into_a_write()
            else:
                game.send_ahead()
                time.sleep(chance.random() / 500)
            self.server.kill()
            in_a_write += self.writing()
            game.client.close()
        print(
            f"{KILLS} kills, {in_a_write} in a write; {game.applied} ticks, {game.rerun} run again; "
            f"at most {game.most_kept} kept, with a checkpoint every {INTERVAL}"
        )
        self.assertGreater(game.rerun, 0)
        self.assertLessEqual(game.most_kept, 3 * INTERVAL)
        self.assert_undisturbed(game)
