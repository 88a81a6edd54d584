"""What `warpsim check` promises to a script or a CI job."""

import json

from harness import ROOT, TestCase, program, warpsim

UNLINED = program("bugs/unlined")


class Command(TestCase):
    def test_without_lines_a_bug_is_still_one_finding_and_it_says_how_to_get_them(self):
        process, report = self.report("check", UNLINED)
        race, leak = report["findings"]
        self.assertEqual((race["kind"], race["severity"], leak["severity"]), ("race", "error", "warning"))
        self.assertEqual([place["kernel"] for place in race["locations"]], ["count(int*, int)"] * 2)
        self.assertGreater(race["count"], 100)
        self.assertEqual(leak["host_traces"][0]["frames"][-1]["function"], "main")
        self.assertNotIn("warpsim::", process.stderr)
        self.assertIn("-lineinfo", process.stderr)

    def test_the_programs_own_failure_is_kept(self):
        self.assertEqual(warpsim("check", UNLINED).returncode, 1)
        self.assertEqual(warpsim("check", UNLINED, "a", "b", "c").returncode, 3)

    def test_the_findings_of_several_processes_are_added_up(self):
        _, report = self.report("check", "sh", "-c", '"$0"; "$0"', UNLINED)
        self.assertEqual([finding["count"] for finding in report["findings"] if finding["kind"] == "leak"], [2])

    def test_a_suppressed_error_leaves_the_status_alone(self):
        rules = self.scratch / "rules"
        rules.write_text("race count\n")
        process, report = self.report("check", "--suppressions", rules, UNLINED)
        self.assertEqual((process.returncode, report["suppressed"], len(report["findings"])), (0, 1, 1))

    def test_what_an_unchecked_launch_writes_counts_as_initialised(self):
        case = (program("bugs/uninitialised"), "through_a_kernel_and_a_copy")
        self.assertEqual(warpsim("check", *case).returncode, 1)
        self.assertEqual(warpsim("check", "--kernel", "twice", *case).returncode, 0)

    def test_sarif_names_both_lines_from_the_working_folder(self):
        warpsim("check", "--sarif", self.scratch / "log", program("bugs/race_streams_no_event"), cwd=ROOT)
        (run,) = json.loads((self.scratch / "log").read_text())["runs"]
        (result,) = run["results"]
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], "race")
        places = [place["physicalLocation"] for place in result["locations"] + result["relatedLocations"]]
        for place in places:
            source = (ROOT / place["artifactLocation"]["uri"]).read_text().splitlines()
            self.assertIn("BUG: race", source[place["region"]["startLine"] - 1])
            self.assertTrue(place["artifactLocation"]["uri"].startswith("tests/"))
        self.assertEqual((len(places), len(result["stacks"])), (2, 3))

    def test_a_seed_shows_a_race_in_the_output_and_repeats(self):
        def output(seed):
            return warpsim("run", "--seed", seed, program("bugs/race_global_histogram")).stdout

        outputs = [output(seed) for seed in range(1, 5)]
        self.assertGreater(len(set(outputs)), 1)
        self.assertEqual(outputs, [output(seed) for seed in range(1, 5)])

    def test_run_too_ends_a_launch_that_never_would(self):
        process = warpsim("run", program("bugs/deadlock_lock_not_released"), timeout=100)
        self.assertIn("deadlock_lock_not_released.cu:28", process.stderr)
