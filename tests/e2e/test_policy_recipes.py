"""The export recipes in docs/policy.md, run as printed. Each is skipped unless its library is installed."""
import importlib.util
import random
import re
import unittest

from harness import REPOSITORY, ProjectTest, command, node, tree

DICE = random.Random(1)
POINTS = [[DICE.uniform(-2, 2), DICE.uniform(0, 4)] for _ in range(1000)]


def recipe(name):
    manual = (REPOSITORY / "docs/policy.md").read_text()
    names = {}
    exec(next(code for code in re.findall(r"```python\n(.*?)```", manual, re.S) if name in code), names)
    return names[name]


def labels(count):
    return [int(x * x + y) % count for x, y in POINTS]


class RecipesTest(ProjectTest):
    def assert_chooses(self, expected, count):
        children = [command(str(number)) for number in range(count)]
        self.write("trees/t.json", tree(node("Policy", *children, model="net", inputs=["x", "y"])))
        spawn = [{"agent": agent, "tree": "t", "vars": {"x": x, "y": y}}
                 for agent, (x, y) in enumerate(POINTS)]
        reply = self.replies([{"op": "open", "world": "w"},
                              {"op": "tick", "world": "w", "tick": 1, "time": 1, "spawn": spawn}])[1]
        chosen = [int(one["action"]) for one in sorted(reply["commands"], key=lambda one: one["agent"])]
        self.assertEqual(chosen, expected)
        self.assertEqual(len(set(chosen)), count)

    @unittest.skipUnless(importlib.util.find_spec("sklearn"), "scikit-learn is not installed")
    def test_a_scikit_learn_network_chooses_as_it_predicts(self):
        from sklearn.neural_network import MLPClassifier
        from sklearn.preprocessing import StandardScaler
        scaler = StandardScaler().fit(POINTS)
        for count, activation in [(2, "relu"), (3, "tanh"), (4, "logistic")]:
            network = MLPClassifier((12, 8), activation=activation, solver="lbfgs", random_state=1)
            network.fit(scaler.transform(POINTS), labels(count))
            recipe("export_sklearn")(network, self.folder / "trees/net.model.json", scaler)
            self.assert_chooses(network.predict(scaler.transform(POINTS)).tolist(), count)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
    def test_a_pytorch_network_chooses_as_it_predicts(self):
        import torch
        from torch import nn
        torch.manual_seed(1)
        network = nn.Sequential(nn.Linear(2, 16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 8, bias=False),
                                nn.Tanh(), nn.Linear(8, 3))
        optimizer = torch.optim.Adam(network.parameters(), 0.03)
        for _ in range(200):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(torch.tensor(POINTS)), torch.tensor(labels(3))).backward()
            optimizer.step()
        recipe("export_torch")(network, self.folder / "trees/net.model.json")
        self.assert_chooses(network.eval()(torch.tensor(POINTS)).argmax(1).tolist(), 3)
