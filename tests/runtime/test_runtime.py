"""What the runtime does that a real card cannot be asked: other cards, several of them, and the simulated clock."""

import os
import unittest
from pathlib import Path

from harness import CAN_CAP_MEMORY, TestCase, capped, program, warpsim

SIMULATED = program("runtime/simulated")
MODES = ("run", "check", "profile")


def case(name, *words, **options):
    return warpsim(*(words or ["run"]), SIMULATED, name, **options)


class Cards(TestCase):
    def test_properties_are_those_of_the_card(self):
        self.assertEqual(case("properties").stdout, "9.0 132 1024 232448 2147483647 2048 1\n")
        self.assertRegex(case("properties", "run", "--gpu", "g80").stdout, r"^1\.0 16 512 16384 65535 \d+ 0\n")

    def test_a_launch_past_a_limit_names_it_and_a_card_that_would_take_it(self):
        done = case("big_block", "run", "--gpu", "g80")
        self.assertIn("cudaErrorInvalidValue", done.stdout)
        self.assertRegex(done.stderr, r"nothing\(\).*512.*h100")

    def test_an_allocation_past_the_cards_memory_says_so(self):
        done = case("too_much_memory", "run", "--gpu", "g80")
        self.assertIn("cudaErrorMemoryAllocation", done.stdout)
        self.assertIn("the g80 has room for", done.stderr)

    @unittest.skipUnless(CAN_CAP_MEMORY, "the sanitizer needs the address space")
    def test_a_cap_on_the_address_space_is_lived_with(self):
        cap = capped(gibibytes=1)
        self.assertIn("cudaErrorMemoryAllocation", case("too_much_memory", preexec_fn=cap).stdout)
        self.assertIn("= 6", case("repeats", "run", "--threads", 1, "--engine", "interpreter", preexec_fn=cap).stdout)

    def test_strict_refuses_what_the_card_never_had(self):
        self.assertIn("cudaSuccess", case("foreign", "run", "--gpu", "g80").stdout)
        done = case("foreign", "run", "--gpu", "g80", "--strict")
        self.assertIn("cudaErrorNoKernelImageForDevice", done.stdout)
        self.assertRegex(done.stderr, r"shuffle.*simulated\.cu:\d+")

    def test_each_device_has_its_own_variables_and_reaches_its_peers(self):
        answers = [line.split()[-1] for line in case("peers", "run", "--devices", 2).stdout.splitlines()]
        self.assertEqual(answers, ["cudaSuccess", "cudaErrorPeerAccessAlreadyEnabled", "82", "1"])

    def test_another_devices_memory_faults_without_peer_access_and_ruins_only_the_one_device(self):
        done = case("strangers", "run", "--devices", 2)
        answers = [line.split()[-1] for line in done.stdout.splitlines()]
        self.assertEqual(answers, ["cudaErrorIllegalAddress", "cudaSuccess"])
        self.assertIn("cudaDeviceEnablePeerAccess", done.stderr)

    def test_another_process_writes_to_a_pools_allocation(self):
        self.assertEqual(case("shared_pool").stdout, "0 1\n")

    def test_visible_devices_picks_and_orders_them(self):
        for visible, buses in [
            ("2,0", [3, 1]),
            ("1,7,0", [2]),
            ("", []),
            ("GPU-7761727073696d00-0000-000000000001", [2]),
        ]:
            done = case("devices", "run", "--devices", 3, env=os.environ | {"CUDA_VISIBLE_DEVICES": visible})
            self.assertEqual(done.stdout.split(), [f"0000:0{bus}:00.0" for bus in buses], visible)


class Progress(TestCase):
    def test_a_kernel_may_wait_for_the_host_or_another_stream(self):
        for mode in MODES:
            for name in ("kernel_waits_for_thread", "kernel_waits_for_stream"):
                with self.subTest(mode=mode, case=name):
                    self.assertIn("cudaSuccess", case(name, mode).stdout)

    def test_a_kernel_that_waits_for_nobody_ends_with_a_message(self):
        for mode in MODES:
            with self.subTest(mode=mode):
                done = case("kernel_waits_for_nobody", mode)
                self.assertIn("cudaErrorLaunchTimeout", done.stdout)
                self.assertRegex(done.stderr, r"simulated\.cu:\d+")

    def test_a_waiting_kernel_does_not_keep_the_process_alive(self):
        for mode in ("run", "profile"):
            self.assertEqual(case("exit_while_waiting", mode).returncode, 0, mode)

    def test_a_memset_on_an_idle_stream_is_done_at_once_and_still_races(self):
        self.assertIn("= 1\n", case("memset_before_another_stream").stdout)
        _, report = self.report("check", SIMULATED, "memset_before_another_stream")
        self.assertIn("race", [finding["kind"] for finding in report["findings"]])

    def test_a_capture_outlives_a_stream_that_it_has_joined(self):
        self.assertIn("cudaSuccess", case("stream_destroyed_during_capture").stdout)

    def test_many_threads_use_the_device_at_once(self):
        for mode in MODES:
            done = case("crowd", mode)
            self.assertEqual((done.stdout, done.returncode), ("0 wrong\n", 0), done.stderr)

    def test_streams_behave_alike_in_every_mode(self):
        expected = Path(__file__).with_name("streams.out").read_text().removesuffix("exit 0\n")
        for mode in ("check", "profile"):
            self.assertEqual(warpsim(mode, program("runtime/streams")).stdout, expected, mode)


class Printing(TestCase):
    def test_blocks_print_in_order_on_any_number_of_threads(self):
        self.assertEqual(
            case("blocks_print_in_order", "run", "--threads", 4).stdout.split(), list(map(str, range(300)))
        )

    def test_output_past_the_limit_is_dropped_with_a_message(self):
        self.assertEqual(case("too_much_printing").stderr.count("printed 64 MiB"), 1)


class Profile(TestCase):
    def readings(self, *options):
        process, report = self.report("profile", *options, SIMULATED, "clock_readings")
        return [tuple(map(float, line.split())) for line in process.stdout.splitlines()], report

    def test_events_read_the_simulated_clock(self):
        link = ["--set", "host.to_device_gb_per_second=2", "--set", "host.copy_microseconds=10"]
        (copy, one, two, clock), report = self.readings(*link, "--set", "host.launch_microseconds=5")
        kernel = report["launches"][0]["seconds"] * 1e3
        self.assertAlmostEqual(copy[0], (4 << 20) / 2e6 + 0.010, places=5)
        self.assertAlmostEqual(one[0], kernel + 0.005, places=5)
        self.assertAlmostEqual(two[0], 2 * kernel + 0.005, places=5)
        self.assertGreater(copy[1], 0, "work is not finished as soon as it is submitted")
        self.assertGreater(clock[0], 3 * report["launches"][0]["cycles"], "clock64() goes on from launch to launch")

    def test_times_and_polls_repeat(self):
        self.assertEqual(self.readings("--threads", 1)[0], self.readings("--threads", 3)[0])

    def test_what_if_leaves_the_programs_results_alone(self):
        process, report = self.report("profile", "--what-if", SIMULATED, "repeats")
        self.assertEqual(process.stdout, "heard\n" * 6 + "fetch(counts + 32) = 6\n")
        self.assertGreater(max(advice.get("speedup", 0) for advice in report["launches"][0]["advice"]), 1.5)

    def test_filters_narrow_the_report_and_not_the_run(self):
        for options, kernels in [(["--kernel", "^nothing$"], 1), (["--kernel", "stri", "--launches", 2], 2)]:
            process, report = self.report("profile", *options, SIMULATED, "repeats")
            self.assertIn("= 6", process.stdout)
            self.assertEqual(len(report["launches"]), kernels)

    def test_sampling_takes_over_the_cycles_of_repeats(self):
        process, report = self.report("profile", "--sample", SIMULATED, "repeats")
        self.assertIn("= 6", process.stdout)
        launches = report["launches"][:6]
        self.assertEqual([bool(launch.get("estimate")) for launch in launches], [False, False, True, False, True, True])
        self.assertEqual(len({launch["cycles"] for launch in launches}), 1)
