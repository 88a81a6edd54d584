"""The JSON report and the trace of a real run."""

import itertools
import json

from harness import ROOT, TestCase, program, warpsim

STREAMS = program("report/streams")
BLOCKS, WARPS = 60, 8


def keys_of(value):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item)}
    return {*value, *keys_of(list(value.values()))} if isinstance(value, dict) else set()


def end_of(event):
    return event["ts"] + event["dur"]


class JsonTest(TestCase):
    def setUp(self):
        super().setUp()
        _, self.json = self.report("profile", STREAMS)

    def test_counts_are_the_kernels(self):
        self.assertEqual((self.json["schema"], self.json["gpu"]), (1, "g80"))
        launch = self.json["launches"][0]
        self.assertEqual(launch["kernel"], "scale")
        self.assertEqual(launch["global_load_transactions"], BLOCKS * WARPS * 2)
        self.assertEqual(launch["global_store_transactions"], BLOCKS * WARPS * 2)
        self.assertEqual(launch["thread_instructions"], 32 * launch["warp_instructions"])
        self.assertAlmostEqual(launch["seconds"] * 1.2e9, launch["cycles"])

    def test_slots_add_up_to_the_cycles(self):
        for launch in self.json["launches"]:
            self.assertAlmostEqual(sum(launch["slots"].values()), launch["cycles"] * 16 / 2, delta=16)
            self.assertEqual(launch["slots"]["issued"], launch["warp_instructions"])

    def test_a_kernel_is_the_sum_of_its_launches(self):
        (kernel,) = self.json["kernels"]
        self.assertEqual(kernel["launches"], 2)
        self.assertEqual(kernel["cycles"], sum(launch["cycles"] for launch in self.json["launches"]))
        self.assertAlmostEqual(sum(line["share"] for line in kernel["lines"]), 1, places=3)

    def test_the_docs_define_every_field(self):
        docs = (ROOT / "docs/metrics.md").read_text()
        self.assertEqual([key for key in keys_of(self.json) if f"`{key}`" not in docs], [])


class TraceTest(TestCase):
    def setUp(self):
        super().setUp()
        path = self.scratch / "trace.json"
        process = warpsim("profile", "--trace", path, STREAMS)
        self.assertEqual(process.returncode, 0, process.stderr)
        self.slices = [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]

    def of(self, category):
        return [event for event in self.slices if event["cat"] == category]

    def test_has_every_copy_launch_block_and_warp(self):
        self.assertEqual([event["name"] for event in self.of("copy")], ["copy to device", "copy to host"])
        self.assertEqual(len({event["tid"] for event in self.of("kernel")}), 2)
        self.assertEqual(len(self.of("block")), 2 * BLOCKS)
        self.assertEqual(len(self.of("warp")), 2 * BLOCKS * WARPS)

    def test_a_range_spans_its_launches(self):
        (span,) = self.of("nvtx")
        self.assertEqual(span["name"], 'scale "twice"')
        for launch in self.of("kernel"):
            self.assertLessEqual(span["ts"], launch["ts"])
            self.assertLessEqual(end_of(launch), end_of(span) + 1e-5)

    def test_slices_of_a_track_do_not_overlap(self):
        ordered = sorted(self.slices, key=lambda event: (event["tid"], event["ts"]))
        for one, other in itertools.pairwise(ordered):
            if one["tid"] == other["tid"]:
                self.assertLessEqual(end_of(one), other["ts"] + 1e-5)
