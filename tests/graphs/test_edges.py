"""To the checker, a graph's edges are all that orders its nodes."""

from harness import TestCase, program


class Edges(TestCase):
    def test_nodes_without_an_edge_race(self):
        _, report = self.report("check", program("graphs/node_race"))
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["race"])

    def test_an_edge_orders_them(self):
        process, report = self.report("check", program("graphs/node_race"), "edge")
        self.assertEqual((process.returncode, report["findings"]), (0, []))
