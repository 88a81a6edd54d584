"""Options, refusals, and the commands that run no program."""

import re
import subprocess

from cases import CASES, SUM, TestCase
from harness import ROOT, WARPSIM, warpsim


def commands():
    return re.findall(r"^  ([a-z]+)  ", warpsim("--help").stdout, re.MULTILINE)


class Help(TestCase):
    def test_version(self):
        self.assertRegex(warpsim("--version").stdout, r"^warpsim \d+\.\d+\.\d+\n$")

    def test_the_manual_and_the_man_page_name_every_command_and_option(self):
        self.assertLessEqual({"run", "check", "profile", "sweep", "doctor"}, set(commands()))
        man_page = (ROOT / "packaging/warpsim.1").read_text().replace("\\-", "-")
        manual = (ROOT / "docs/commands.md").read_text()
        for command in commands():
            for word in [command, *re.findall(r"^  (--[a-z-]+)", warpsim(command, "--help").stdout, re.MULTILINE)]:
                self.assertTrue(word in man_page, f"packaging/warpsim.1 lacks {word}")
                self.assertTrue(word in manual, f"docs/commands.md lacks {word}")

    def test_completion(self):
        def complete(*words):
            script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _warpsim "$1"; echo "${COMPREPLY[@]}"'
            command = ["bash", "-c", script, ROOT / "packaging/completion.bash", WARPSIM, *words]
            return subprocess.check_output(command, text=True).split()

        self.assertEqual(complete("pro"), ["profile"])
        self.assertEqual(complete("profile", "--wh"), ["--what-if"])
        self.assertEqual(complete("run", "--gpu", "g8"), ["g80"])
        self.assertEqual(complete("run", "--set", "chip.tp"), ["chip.tpcs="])


class Refusals(TestCase):
    def test_words_that_make_no_sense(self):
        self.assert_refused(["frobnicate"], "frobnicate", "--help")
        self.assert_refused(["run"], "name a program")
        self.assert_refused(["run", "--frob", CASES], "--frob")
        self.assert_refused(["run", "--gpu"], "--gpu")
        self.assert_refused(["run", "--gpu=", CASES], "--gpu")
        self.assert_refused(["run", "--engine", "steam", CASES], "--engine", "steam")
        self.assert_refused(["check", "--kernel", "(", CASES], "--kernel", "regular expression")
        self.assert_refused(["profile", "--html", self.scratch / "a", "--pipeline-cycles", "9:3", CASES], "FROM:TO")
        self.assert_refused(["profile", "--html", self.scratch / "a", "--pipeline-sm", "16", CASES], "0 to 15")
        self.assert_refused(["compare", "--max-slowdown", "nan", "a", "b"], "--max-slowdown")

    def test_numbers_out_of_range(self):
        for option in "--threads", "--devices", "--launches":
            for value in "0", "-1", "1.5", "many", "9" * 30:
                self.assert_refused(["check", option, value, CASES], option, value)

    def test_cards_and_settings(self):
        self.assert_refused(["run", "--gpu", "g81", CASES], "g81", "g80")
        self.assert_refused(["profile", "--set", "chip.tcps=4", CASES], "chip.tcps")
        for value in "0", "-8", "1e30", "eight":
            self.assert_refused(["profile", "--set", f"chip.tpcs={value}", CASES], "chip.tpcs")
        card = self.scratch / "loop.toml"
        card.write_text('extends = "loop.toml"\n')
        self.assert_refused(["profile", "--gpu", card, CASES], "loop.toml")

    def test_programs_that_cannot_start(self):
        self.assert_refused(["run", "./missing"], "./missing", "no such file", status=127)
        self.assert_refused(["run", "missing.cu"], "missing.cu")
        self.assert_refused(["run", self.scratch], "folder", status=126)
        self.assert_refused(["run", ROOT / "LICENSE"], "not executable", status=126)
        self.assert_refused(["run", "cases"], "write ./cases", status=127, cwd=CASES.parent)

    def test_outputs_that_cannot_be_written(self):
        for path in self.scratch, self.scratch / "missing/report.json", "/proc/report.json":
            self.assert_refused(["profile", "--json", path, CASES], str(path))
            self.assert_refused(["check", "--sarif", path, CASES], str(path))
        self.assert_refused(["profile", "--json", "a", "--html", "./a", CASES], "two outputs", cwd=self.scratch)
        self.assertEqual(list(self.scratch.iterdir()), [])


class Cards(TestCase):
    def test_structure_and_peaks(self):
        text = warpsim("gpus", "G80").stdout
        for words in "16 SMs", "8 TPCs", "8 SPs in groups of 2, 2 SFUs", "16 KB of shared memory in 16 banks":
            self.assertIn(words, text)
        self.assertIn("4 SMs", warpsim("gpus", "g80", "--set", "chip.tpcs=2").stdout)
        self.assertRegex(warpsim("gpus").stdout, r"\ng80 +1\.0 +16 ")

    def test_a_card_file_as_people_save_it(self):
        folder = self.scratch / "mes cartes é"
        folder.mkdir()
        (folder / "my card.toml").write_bytes(b'\xef\xbb\xbfextends = "G80"\r\n[clock]\r\nshader_mhz = 1000\r\n')
        elsewhere = ["sh", "-c", 'cd / && exec "$0"', CASES]
        process = warpsim("profile", "--gpu", "my card.toml", "--json", "ré port.json", *elsewhere, cwd=folder)
        self.assertEqual(process.stdout, SUM, process.stderr)
        _, same = self.report("profile", "--set", "clock.shader_mhz=1000.0", CASES)
        self.assertIn(
            f'"cycles": {same["launches"][0]["cycles"]},'.replace(" ", ""),
            (folder / "ré port.json").read_text().replace(" ", ""),
        )

    def test_occupancy(self):
        self.assertIn("100%, 24 of 24 warps", warpsim("occupancy", "--threads", 256, "--registers", 10).stdout)
        self.assertRegex(warpsim("occupancy", "--threads", 256, "--registers", 11).stdout, "67%.*bound by registers")
        self.assertRegex(warpsim("occupancy", "--shared", 6000).stdout, r"\n +64 +2 +4 +17% .* shared memory\n")
        self.assert_refused(["occupancy", "--threads", 1024], "at most 512 threads")


class Doctor(TestCase):
    def test_a_sound_installation(self):
        process = warpsim("doctor")
        self.assertEqual(process.returncode, 0, process.stdout)
        self.assertRegex(process.stdout, r"ok +trial")
