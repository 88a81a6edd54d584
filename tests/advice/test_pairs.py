"""For a slow kernel and its mended twin, the first advice names the cause and the line, and foretells the gain."""

from harness import ROOT, TestCase, program

TOLERANCE = 0.15
EXAMPLES = {
    "bank_conflicts": "bank-conflicts",
    "coalescing": "uncoalesced",
    "divergence": "divergence",
    "latency_hiding": "occupancy",
    "sp_and_sfu": "unit-imbalance",
    "tiling": "rereads",
}
OTHER_CAUSES = ["few-blocks", "partition-camping", "spills", "slow-integer"]
CAUSES_SOURCE = ROOT / "tests/advice/causes.cu"


def place_of(source, marker):
    (line,) = [number for number, text in enumerate(source.read_text().splitlines(), 1) if f"  // {marker}" in text]
    return {"file": str(source), "line": line}


class PairsTest(TestCase):
    def launches(self, *arguments):
        process, report = self.report("profile", *arguments)
        self.assertEqual(process.returncode, 0, process.stdout + process.stderr)
        return report["launches"]

    def check_pair(self, command, cause, place, *options):
        slow, fast = self.launches("--what-if", *options, *command)
        first = slow["advice"][0]
        self.assertEqual((first["cause"], first["locations"][0]), (cause, place))
        self.assertAlmostEqual(first["speedup"] / (slow["cycles"] / fast["cycles"]), 1, delta=TOLERANCE)
        self.assertNotIn(cause, [advice["cause"] for advice in fast["advice"]])

        # The counts alone point the same way, and the replays disturbed nothing.
        (plain,) = self.launches("--launches", 1, *options, *command)
        self.assertEqual(plain["advice"][0]["cause"], cause)
        self.assertNotIn("speedup", plain["advice"][0])
        self.assertEqual(plain["cycles"], slow["cycles"])

    def test_every_example_is_tested(self):
        self.assertCountEqual([source.stem for source in ROOT.glob("examples/*.cu")], EXAMPLES)

    def test_examples(self):
        for name, cause in EXAMPLES.items():
            with self.subTest(name):
                self.check_pair([program(f"advice/{name}")], cause, place_of(ROOT / f"examples/{name}.cu", "slow:"))

    def test_other_causes(self):
        for cause in OTHER_CAUSES:
            with self.subTest(cause):
                self.check_pair([program("advice/causes"), cause], cause, place_of(CAUSES_SOURCE, cause))

    def test_causes_on_the_h100(self):
        for cause in "bank-conflicts", "uncoalesced", "divergence", "occupancy":
            with self.subTest(cause):
                place = place_of(ROOT / "tests/advice/h100_pairs.cu", cause)
                self.check_pair([program("advice/h100_pairs"), cause], cause, place, "--gpu", "h100")

    def test_a_sound_kernel_gets_only_its_limit(self):
        for options in [], ["--what-if"]:
            launches = self.launches(*options, program("advice/causes"), "sound")
            self.assertEqual(
                [(each["advice"], each["limit"]["name"]) for each in launches], [([], "memory"), ([], "sp")]
            )

    def test_the_tutorial_leads_from_step_to_step(self):
        steps = [self.launches("--what-if", program("advice/transpose"), step)[0] for step in (1, 2, 3)]
        first_causes = [[advice["cause"] for advice in step["advice"][:1]] for step in steps]
        self.assertEqual(first_causes, [["uncoalesced"], ["bank-conflicts"], []])
