"""The program keeps its streams, status and signals, and however it ends its finished launches are reported."""

import json
import os
import pty
import resource
import signal
import sys

from cases import CASES, SUM, TestCase
from harness import capped, warpsim


def kernels(report):
    return [launch["kernel"] for launch in report["launches"]]


class PassingThrough(TestCase):
    def test_streams_and_status(self):
        process = warpsim("run", "sh", "-c", "cat; echo aside >&2; exit 42", input="given")
        self.assertEqual((process.stdout, process.stderr, process.returncode), ("given", "aside\n", 42))

    def test_arguments_are_the_programs_own(self):
        words = ["--help", "--gpu", "", "[a,b]", "--", "%%", "check", "$HOME `id`"]
        for lead in [], ["--threads", "1", "--"]:
            self.assertEqual(warpsim("run", *lead, "printf", "%s\n", *words).stdout.splitlines(), words)

    def test_a_signal_reaches_the_program(self):
        script = "import signal as s; s.pthread_sigmask(s.SIG_BLOCK, [10]); print(flush=True); exit(s.sigwait([10]))"
        process = self.start("run", sys.executable, "-c", script)
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(process.wait(), 10)

    def test_the_status_of_check(self):
        self.assertEqual(warpsim("check", CASES).returncode, 0)
        self.assertEqual(warpsim("check", CASES, "race").returncode, 1)
        self.assertEqual(warpsim("check", CASES, "race", 5).returncode, 5)
        self.assertEqual(warpsim("check", "--kernel", "^squares$", CASES, "race").returncode, 0)
        rules = self.scratch / "known.txt"
        rules.write_bytes(b"\xef\xbb\xbfrace *\r\n")
        self.assertEqual(warpsim("check", "--suppressions", rules, CASES, "race").returncode, 0)


class Endings(TestCase):
    def test_abort_and_exit(self):
        for case, status in ("abort", -signal.SIGABRT), ("_exit", 7):
            process, report = self.report("profile", CASES, case)
            self.assertEqual((process.returncode, kernels(report)), (status, ["squares"]))

    def test_a_report_that_does_not_fit_leaves_the_older_one_whole(self):
        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        page = self.scratch / "page.html"
        page.write_text("older")
        process = warpsim("profile", "--html", page, "true", preexec_fn=fill_the_disk, restore_signals=False)
        self.assertEqual(process.returncode, 2)
        self.assertIn(f"cannot write {page}", process.stderr)
        self.assertEqual([(path.name, path.read_text()) for path in self.scratch.iterdir()], [(page.name, "older")])

    def test_ctrl_c(self):
        path = self.scratch / "report.json"
        temporary = self.scratch / "tmp"
        temporary.mkdir()
        process = self.start("profile", "--json", path, CASES, "spin", env=os.environ | {"TMPDIR": str(temporary)})
        self.assertEqual(process.stdout.readline(), SUM)
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertEqual(kernels(json.loads(path.read_text())), ["squares"])
        self.assertEqual(list(temporary.iterdir()), [])

    def test_progress_on_a_terminal_and_ctrl_c_despite_a_handler(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)

        def take_terminal():
            os.close(os.open(os.ttyname(terminal), os.O_RDWR))

        environment = os.environ | {"TERM": "xterm"}
        process = self.start(
            "run", CASES, "spin-with-handler", stderr=terminal, preexec_fn=take_terminal, env=environment
        )
        shown = b""
        while b"count_for_ever" not in shown:
            shown += os.read(screen, 200)
        self.assertRegex(shown, rb"launch 2, \d+% after")
        os.write(screen, b"\x03")
        self.assertEqual(process.wait(), -signal.SIGINT)

    def test_the_program_does_not_outlive_a_killed_warpsim(self):
        process = self.start("run", CASES, "spin")
        process.stdout.readline()
        process.kill()
        self.assertEqual(process.stdout.read(), "")


class ManyProcesses(TestCase):
    def test_at_once(self):
        process, report = self.report("profile", "sh", "-c", 'for n in 1 2 3 4 5 6; do "$0" & done; wait', CASES)
        self.assertEqual((process.stdout, kernels(report)), (SUM * 6, ["squares"] * 6))

    def test_exec_and_a_fork_before_the_first_call(self):
        for case in "exec", "fork-first":
            process, report = self.report("profile", CASES, case)
            self.assertEqual((process.stdout, kernels(report)), (SUM * 2, ["squares"] * 2))

    def test_a_fork_after_the_first_call(self):
        self.assertEqual(warpsim("run", CASES, "fork-later").stdout, f"{SUM}cudaErrorInitializationError\n{SUM}")

    def test_warpsim_under_warpsim(self):
        self.assertEqual(warpsim("check", os.environ["WARPSIM"], "run", CASES).stdout, SUM)


class BadPrograms(TestCase):
    def assert_fails(self, arguments, error, *words):
        process = warpsim(arguments[0], "--threads", 2, *arguments[1:], preexec_fn=capped(gibibytes=2))
        self.assertEqual((process.returncode, process.stdout.splitlines()[-1]), (0, error), process.stderr)
        for word in words:
            self.assertIn(word, process.stderr)
        return process

    def test_a_wild_pointer(self):
        self.assert_fails(["run", CASES, "wild"], "cudaErrorIllegalAddress", "0x1234560", "cases.cu")

    def test_a_launch_past_the_cards_limits(self):
        self.assert_fails(["profile", CASES, "wide"], "cudaErrorInvalidValue", "512", "h100")

    def test_an_allocation_past_the_cards_memory(self):
        self.assert_fails(["run", CASES, "huge"], "cudaErrorMemoryAllocation")

    def test_endless_recursion(self):
        self.assert_fails(["run", CASES, "recurse"], "cudaErrorIllegalAddress", "stack")

    def test_too_much_printf(self):
        process = self.assert_fails(["run", CASES, "chatter"], "cudaSuccess", "cudaLimitPrintfFifoSize")
        self.assertLess(len(process.stdout), 64 * 2000 * 1000)


class Traces(TestCase):
    def test_nvtx_ranges(self):
        path = self.scratch / "trace.json"
        if warpsim("profile", "--trace", path, CASES, "ranges").stdout != SUM * 2:
            self.skipTest("the toolkit has no NVTX headers")
        lengths = {event["name"]: event.get("dur") for event in json.loads(path.read_text())["traceEvents"]}
        self.assertGreaterEqual(lengths["outer"], lengths["innér"])
        self.assertGreater(lengths["innér"], lengths["squares"])
