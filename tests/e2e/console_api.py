"""What the tests of the console's routes share."""
from urllib.parse import urlencode

from harness import ProjectTest, tree


class ConsoleApiTest(ProjectTest):
    def start(self, trees, *flags):
        """Serves these roots, by tree name, and opens the world "w"."""
        for name, root in trees.items():
            self.write(f"trees/{name}.json", tree(root))
        self.server = self.serve("--state", "none", "--reload", "manual", *flags)
        self.game = self.server.connect()
        self.game.open()

    def spawn(self, tree_name, agents, world="w", **changes):
        """`agents` has each one's variables, by id."""
        spawned = [{"agent": agent, "tree": tree_name, "vars": own} for agent, own in agents.items()]
        return self.game.tick(world, spawn=spawned, **changes)

    def set(self, agent, **variables):
        return self.game.tick(set=[{"agent": agent, "vars": variables}])

    def call(self, method, route, status, body=None, headers=None, /, **query):
        body = body.encode() if isinstance(body, str) else body
        given, answer = self.server.http(method, f"/api/{route}?{urlencode(query)}", headers, body)
        self.assertEqual(given, status, answer)
        return answer

    def get(self, route, /, status=200, **query):
        return self.call("GET", route, status, **query)

    def post(self, route, body=None, /, status=200, **query):
        return self.call("POST", route, status, body, **query)
