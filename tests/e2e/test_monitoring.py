"""The dashboard and alert rules fit the server's metrics, and a real Prometheus takes all three."""
import http.client
import json
import re
import shutil
import ssl
import subprocess
import unittest
import urllib.parse

from harness import PATIENCE, REPOSITORY, ProjectTest, command, tree, wait_for

MONITORING = REPOSITORY / "packaging" / "monitoring"
RULES = (MONITORING / "alerts.yml").read_text()
DASHBOARD = (MONITORING / "dashboard.json").read_text()
ALERTS = set(re.findall(r"- alert: (\w+)", RULES))

needs_prometheus = unittest.skipUnless(
    shutil.which("prometheus") and shutil.which("promtool"), "Prometheus is not installed"
)


def dashboard_queries():
    """Each panel's queries, with Grafana's variables filled in."""
    for panel in json.loads(DASHBOARD)["panels"]:
        for target in panel.get("targets", []):
            yield panel["title"], target["expr"].replace("$instance", ".*").replace("$__rate_interval", "1m")


class MonitoringTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/t.json", tree(command("sit")))

    def metrics_with_tls(self):
        """With a certificate, the server exports every series that it has."""
        make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
        words = make.split() + ["-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(words, cwd=self.folder, check=True, capture_output=True)
        server = self.serve("--tls-cert", "cert.pem", "--tls-key", "key.pem")
        return server.http(
            "GET", "/metrics", tls=ssl.create_default_context(cafile=self.folder / "cert.pem")
        )[1]

    def promtool(self, *words, stdin=""):
        done = subprocess.run(
            ["promtool", *map(str, words)], input=stdin, capture_output=True, text=True, timeout=PATIENCE
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def start_prometheus(self, server, token_file):
        """Runs the Compose file's configuration against `server`. Gives a function that asks its API."""
        config = (REPOSITORY / "docker" / "prometheus.yml").read_text()
        config = config.replace("brainyard:7401", server.admin_address).replace("15s", "200ms")
        self.write("prometheus.yml", config.replace("/run/secrets/metrics.token", str(token_file)))
        self.write("alerts.yml", RULES)
        log = self.folder / "prometheus.log"
        with log.open("w") as output:
            words = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=series"]
            process = subprocess.Popen(
                words + ["--web.listen-address=127.0.0.1:0"], cwd=self.folder, stderr=output
            )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        wait_for(lambda: "ready to receive web requests" in log.read_text() or process.poll(), "Prometheus")
        self.assertIsNone(process.poll(), log.read_text())
        port = wait_for(lambda: re.search(r'"Listening on" address=127.0.0.1:(\d+)', log.read_text()))[1]

        def ask(route, **parameters):
            link = http.client.HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)
            link.request("GET", f"/api/v1/{route}?{urllib.parse.urlencode(parameters)}")
            answer = json.load(link.getresponse())
            link.close()
            self.assertEqual(answer["status"], "success", (parameters, answer))
            return answer["data"]

        return ask

    def test_every_series_that_the_dashboard_and_rules_name_is_exported(self):
        exported = [line.split()[0] for line in self.metrics_with_tls().splitlines() if line[0] != "#"]
        named = set(re.findall(r"(brainyard_\w+)(\{[^}]*\})?", RULES + DASHBOARD.replace('\\"', '"')))
        self.assertGreater(len(named), 30)
        for name, selector in named:
            series = [one for one in exported if one.partition("{")[0] == name]
            self.assertTrue(series, f"{name} is not exported")
            for label, values in re.findall(r'(\w+)=~?"([^"$]*)"', selector):
                for value in values.split("|"):
                    self.assertIn(f'{label}="{value}"', " ".join(series))

    def test_each_rule_on_a_count_also_sees_what_came_before_the_first_scrape(self):
        counts = re.findall(r"increase\((brainyard_.*?\])\)", RULES)
        self.assertGreater(len(counts), 5)
        for count in counts:
            self.assertIn(f"last_over_time({count})", RULES)

    @needs_prometheus
    def test_promtool_accepts_the_metrics(self):
        self.promtool("check", "metrics", stdin=self.metrics_with_tls())

    @needs_prometheus
    def test_each_alert_fires_on_its_trouble_and_not_on_a_near_miss(self):
        tests = MONITORING / "alerts.test.yml"
        self.assertEqual(set(re.findall(r"alertname: (\w+)", tests.read_text())), ALERTS)
        self.promtool("check", "rules", "--lint-fatal", MONITORING / "alerts.yml")
        self.promtool("test", "rules", tests)

    @needs_prometheus
    def test_prometheus_scrapes_with_a_token_fills_every_panel_and_sees_a_bad_push(self):
        token_file = self.write("metrics.token", "reader")
        server = self.serve("--admin-read-token-file", token_file)
        ask = self.start_prometheus(server, token_file)
        game = server.connect()
        game.open()
        game.tick(spawn=[{"agent": agent, "tree": "t"} for agent in range(7)])

        def values(query):
            """Plays on, so that every rate has something to show."""
            game.tick()
            self.assertEqual(game.ask("list", world="nowhere")["code"], "unknown_world")
            return [
                one["value"][1] for one in ask("query", query=query)["result"] if one["value"][1] != "NaN"
            ]

        wait_for(lambda: values("sum(brainyard_agents)") == ["7"], "a scrape")
        for title, query in dashboard_queries():
            wait_for(lambda: values(query), f"data in the panel {title!r}")
        adapter = (REPOSITORY / "docker/kubernetes/adapter-values.yaml").read_text()
        load = adapter.split("metricsQuery: ")[1].replace("<<.Series>>", "brainyard_workers")
        load = load.replace("<<.GroupBy>>", "instance").replace("<<.LabelMatchers>>", 'job="brainyard"')
        wait_for(lambda: [one for one in values(load) if 0 < float(one) < 1], "the autoscaler's tick load")

        self.write("trees/t.json", "{")
        raised = 'ALERTS{alertname="BrainyardPushRefused"}'
        wait_for(lambda: values(raised), "the alert")
        health = {rule["name"]: rule["health"] for group in ask("rules")["groups"] for rule in group["rules"]}
        self.assertEqual(health, dict.fromkeys(ALERTS, "ok"))
