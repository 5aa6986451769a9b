"""`brainyard report`: stored reports of bot swarms are read, merged, judged and drawn."""
import json
import math
import random
from html.parser import HTMLParser

from harness import REPOSITORY
from mock_game import BotTest, awaited, error_counts, missed, once

EAST, WEST = (REPOSITORY / f"tests/fixtures/swarm-report-1/{name}.json" for name in ("east", "west"))


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


class Reports(BotTest):
    def merge(self, *words, status=1):
        return json.loads(self.brainyard("report", "--json", *words, status=status).stdout)

    def altered(self, name, change):
        report = json.loads(EAST.read_text())
        report["runs"][0]["id"] = name
        change(report)
        return self.write(name, report)

    def test_a_stored_report_of_format_1_gives_what_it_gave_when_it_was_written(self):
        for file, status in ((EAST, 0), (WEST, 1)):
            stored, read = json.loads(file.read_text()), self.merge(file, status=status)
            self.assertEqual({field: read[field] for field in stored}, stored)

    def test_merging_adds_counts_and_lines_the_runs_up_in_time(self):
        east, west = (json.loads(file.read_text()) for file in (EAST, WEST))
        merged = self.merge(EAST, WEST, "--report-json", "both.json")
        for field in ("count", "failed", "errors", "unanswered", "held_back"):
            self.assertEqual(merged["total"][field], east["total"][field] + west["total"][field])
        self.assertEqual((merged["peak_bots"], error_counts(merged)), (10, {"timeout": 4}))
        bots = [interval["bots"] for interval in merged["timeline"]["intervals"]]
        self.assertEqual((bots[3], bots[7], bots[10]), (6, 10, 4))
        self.assertEqual((missed(merged), merged["warnings"]), (["all actions: p99 at most 100 ms"], []))
        self.assertEqual(self.merge("both.json"), merged)
        for field in ("actions", "timeline", "checks"):
            self.assertEqual(self.merge(WEST, EAST)[field], merged[field])

    def test_merged_percentiles_are_those_of_all_the_waits_together(self):
        dice = random.Random(7)
        parts = [
            [int(dice.lognormvariate(mean, 1)) for _ in range(count)]
            for mean, count in ((13, 3000), (18, 200))
        ]
        files = [
            self.altered(
                f"{number}.json",
                lambda report: report["actions"]["join"].update(histogram=[[wait, 1] for wait in waits]),
            )
            for number, waits in enumerate(parts)
        ]
        waits = sorted(parts[0] + parts[1])
        found = self.merge(*files)["actions"]["join"]["latency_ms"]
        for name, per_mille in {
            "p50": 500,
            "p90": 900,
            "p95": 950,
            "p99": 990,
            "p999": 999,
            "max": 1000,
        }.items():
            exact = waits[math.ceil(len(waits) * per_mille / 1000) - 1] / 1e6
            self.assertTrue(exact - 0.001 <= found[name] <= exact * 1.01 + 0.001, (name, exact, found[name]))

    def test_runs_a_day_apart_merge_with_a_warning_and_lose_nothing(self):
        def a_day_later(report):
            report["runs"][0]["start_unix_ms"] += 86400000
            report["timeline"]["start_unix_ms"] += 86400000

        merged = self.merge(
            EAST, self.altered("later.json", a_day_later), "--report-html", "page.html", status=0
        )
        intervals = merged["timeline"]["intervals"]
        self.assertLessEqual(len(intervals), 401)
        self.assertEqual(sum(interval["actions"] for interval in intervals), merged["total"]["count"])
        self.assertEqual(merged["peak_bots"], 6)
        self.assertIn("never all under way at once", Page(self.folder / "page.html").text)

    def test_other_thresholds_may_judge_a_report(self):
        self.scenario(thresholds={"action": "attack", "p50_ms": 100})
        self.assertEqual(len(self.merge(WEST, "--scenario", "scenario.json", status=0)["checks"]), 1)

    def test_what_cannot_be_merged_is_refused_by_name(self):
        for file, message in [
            (EAST, "hold the same run"),
            ("absent.json", "absent.json cannot be read"),
            ("scenario.json", "scenario.json:1:1: error: this is not a report"),
            (self.write("cut.json", EAST.read_text()[:999]), "cut.json:1:"),
            (
                self.altered("a", lambda it: it.update(format=2)),
                "has format 2, and this brainyard reads format 1",
            ),
            (self.altered("b", lambda it: it["actions"]["join"].pop("count")), "'count' is missing"),
            (self.altered("c", lambda it: it["swarm_lag"].update(histogram=[[1]])), "[nanoseconds, count]"),
            (self.altered("d", lambda it: it["timeline"].update(interval_ms=0)), "'interval_ms' must be"),
        ]:
            self.assertIn(message, self.brainyard("report", EAST, file, status=1).stderr)

    def test_the_page_stands_alone_and_a_users_or_servers_text_stays_text(self):
        markup = "<script>alert(\"狼 & co\")</script><img src=x onerror=''>"

        def play(player):
            for message in player.messages():
                if "id" in message:
                    player.send(id=message["id"], error=markup + "kind", detail=markup + "\x1b[2J\nFAKE")

        self.brain(once(awaited(markup + "action")))
        self.scenario(name=markup + "name", thresholds={"action": markup + "action", "errors": 0})
        game = self.game(play)
        flags = ["--report-html", "out/page.html", "--report-json", "out/report.json"]
        self.play_until(game, lambda: "kind" in self.log(), *flags)
        page = Page(self.folder / "out/page.html")
        for what in ("name", "action", "kind"):
            self.assertIn(markup + what, page.text)
        self.assertEqual(page.tags.count("svg"), 4)
        self.assertFalse({"script", "img", "link"} & set(page.tags))
        self.assertFalse({"src", "href", "onerror"} & page.attributes)
        for text in (self.log(), self.brainyard("report", "out/report.json", status=1).stdout):
            self.assertNotRegex(text, "\x1b|\nFAKE")
