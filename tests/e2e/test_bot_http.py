"""bot:http(): requests that block only their own hook."""
import json
import threading

from mock_game import BotTest, action_counts, error_counts, missed
from mock_servers import WebServer, at, make_certificate


class Http(BotTest):
    def test_a_login_of_several_steps_shares_one_connection_and_its_cookies(self):
        def answer(request):
            if request.path == "/old":
                return request.reply(status=302, Location="new?a=1")
            request.reply({"token": "狼"}, Set_Cookie="session=abc; Path=/; HttpOnly", X_Shard="7")

        site = self.running(WebServer(answer, make_certificate(self.folder, "site")))
        report, said = self.script(
            site,
            """local first = bot:http { url = "/login", form = { user = "a b", pin = 7 }, name = "login" }
            say(first.status, first.headers["x-shard"], first:json().token)
            bot:http { url = "/save", method = "put", json = { opts = swarm.map() }, headers = { Key = "k" } }
            say(#bot:http({ url = "/size", method = "HEAD", query = { id = 1 } }).body)
            bot:http "/old" """,
            "--tls-ca",
            "site.pem",
        )
        self.assertEqual((said, report["errors"]), (["200 7 狼", "0"], {}))
        self.assertEqual(
            [(one.method, one.path, one.body, one.headers["Cookie"]) for one in site.heard],
            [
                ("POST", "/login", b"pin=7&user=a%20b", None),
                ("PUT", "/save", b'{"opts":{}}', "session=abc"),
                ("HEAD", "/size?id=1", b"", "session=abc"),
                ("GET", "/old", b"", "session=abc"),
                ("GET", "/new?a=1", b"", "session=abc"),
            ],
        )
        self.assertEqual((site.heard[1].headers["Key"], len({one.peer for one in site.heard})), ("k", 1))
        self.assertEqual(action_counts(report), {"login": 1, "PUT /save": 1, "HEAD /size": 1, "GET /old": 1})

    def test_a_request_that_waits_holds_up_no_other_bot(self):
        others_are_done = threading.Event()
        self.addCleanup(others_are_done.set)

        def answer(request):
            if request.path == "/1":
                others_are_done.wait()
            elif len(request.server.heard) >= 21:
                others_are_done.set()
            request.reply()

        start = 'for _ = 1, bot.id == 1 and 1 or 21 do bot:http("/" .. bot.id) end'
        report, _ = self.script(self.running(WebServer(answer)), start, bots=2)
        self.assertEqual((action_counts(report), report["errors"]), ({"GET /1": 1, "GET /2": 21}, {}))

    def test_a_redirect_to_another_server_leaves_the_adapters_headers_behind(self):
        other = self.running(WebServer(lambda request: request.reply()))
        site = self.running(WebServer(lambda request: request.reply(status=307, Location=other.address)))
        self.script(site, 'bot:http { url = "/", body = "x", headers = { Authorization = "secret" } }')
        self.assertEqual([(one.body, one.headers["Authorization"]) for one in other.heard], [(b"x", None)])

    def test_a_status_that_was_not_expected_stops_the_hook_and_is_counted(self):
        site = self.running(
            WebServer(lambda request: request.reply({"why": "full"}, int(request.path[1:]), Location="/302"))
        )
        report, said = self.script(
            site,
            """say(bot:http({ url = "/404", expect = { 404 } }).status)
            local _, stop = pcall(bot.http, bot, "/403")
            say(stop.kind, stop.response:json().why)
            pcall(bot.http, bot, "/302")
            bot:http "/503"
            say "not reached" """,
        )
        self.assertEqual((said, error_counts(report)), (["404", "failed full"], {"http_status": 2}))
        outcomes = {name: (action["failed"], action["errors"]) for name, action in report["actions"].items()}
        self.assertEqual(
            outcomes, {"GET /404": (0, 0), "GET /403": (1, 0), "GET /302": (0, 1), "GET /503": (0, 1)}
        )
        self.assertIn("the run: a bot connects", missed(report))

    def test_answers_in_every_shape_are_read_and_broken_ones_are_counted(self):
        answers = {
            "/chunks": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\n\r\n",
            "/until_closed": b"HTTP/1.0 200 OK\r\n\r\nabc",
            "/after_100": b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc",
            "/cut": b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc",
            "/garbage": b"SSH-2.0-OpenSSH\r\n\r\n",
            "/huge": b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n",
        }

        def play(player):
            lines = list(iter(player.rfile.readline, b"\r\n"))
            for byte in answers[lines[0].split()[1].decode()]:
                player.wfile.write(bytes([byte]))

        report, said = self.script(
            at("http://" + self.game(play).address),
            f"""for _, path in ipairs(swarm.from_json '{json.dumps(list(answers))}') do
              local ok, result = pcall(bot.http, bot, path)
              say(ok and result.body or result.kind)
            end""",
        )
        self.assertEqual(said, ["abc", "abc", "abc", "disconnected", "malformed_frame", "framing"])
        self.assertEqual(report["total"]["errors"], 3)

    def test_a_request_is_repeated_only_if_a_kept_connection_ends_before_any_answer(self):
        paths = []

        def play(player):
            for answer in (b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", b""):
                paths.append(list(iter(player.rfile.readline, b"\r\n"))[0].split()[1].decode())
                player.wfile.write(b"HTTP/1.1 200" if paths[-1] == "/cut" else answer)

        start = 'bot:http "/first" bot:http "/again" bot:http "/cut"'
        report, _ = self.script(at("http://" + self.game(play).address), start)
        self.assertEqual(
            (paths, error_counts(report)), (["/first", "/again", "/again", "/cut"], {"disconnected": 1})
        )

    def test_a_request_without_an_answer_times_out(self):
        game = self.game(lambda player: player.rfile.read())
        report, _ = self.script(at("http://" + game.address), 'bot:http "/slow"', timeout=1)
        self.assertEqual((error_counts(report), report["total"]["unanswered"]), ({"timeout": 1}, 1))
