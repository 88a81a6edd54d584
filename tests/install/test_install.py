"""An installed tree works wherever it is moved, with no toolkit on PATH."""

import json
import shutil
import subprocess

from harness import WARPSIM, TestCase, program

BUILD = WARPSIM.parents[1]

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES C)
enable_testing()
add_executable(app app.c)
add_test(NAME clean COMMAND app "${CASES}" clean)
add_test(NAME racy COMMAND app "${CASES}" race)
"""


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


class Installed(TestCase):
    def setUp(self):
        super().setUp()
        installed = run("cmake", "--install", BUILD, "--prefix", self.scratch / "first")
        self.assertEqual(installed.returncode, 0, installed.stderr)
        self.prefix = (self.scratch / "first").rename(self.scratch / "moved é")
        self.warpsim = self.prefix / "bin/warpsim"
        self.app = shutil.copy(program("cli/cases"), self.scratch)

    def test_it_profiles_a_program_through_a_link(self):
        link = self.scratch / "link"
        link.symlink_to(self.warpsim)
        card = self.prefix / "share/warpsim/gpus/8800gts.toml"
        process = run(link, "profile", "--gpu", card, "--json", "r.json", self.app, cwd=self.scratch, env={})
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertGreater(json.loads((self.scratch / "r.json").read_text())["launches"][0]["cycles"], 0)

    def test_it_holds_everything_and_nothing_leads_to_the_build(self):
        for path in "man/man1/warpsim.1", "bash-completion/completions/warpsim", "warpsim/examples/bank_conflicts.cu":
            self.assertTrue((self.prefix / "share" / path).is_file(), path)
        for binary in self.warpsim, *(self.prefix / "lib/warpsim").iterdir():
            self.assertNotIn(str(BUILD), run("readelf", "--dynamic", binary).stdout)

    def test_it_names_a_missing_library(self):
        shutil.rmtree(self.prefix / "lib")
        self.assertIn("libwarpsim-loader.so is missing", run(self.warpsim, "run", self.app).stderr)
        self.assertEqual(run(self.warpsim, "doctor").returncode, 1)

    def test_a_cmake_projects_tests_run_under_it(self):
        (self.scratch / "CMakeLists.txt").write_text(PROJECT)
        (self.scratch / "app.c").write_text("#include <unistd.h>\nint main(int n, char** v) { execv(v[1], v + 1); }\n")
        emulator = f"-DCMAKE_CROSSCOMPILING_EMULATOR={self.warpsim};check"
        options = ["-GNinja", "-DCMAKE_SYSTEM_NAME=Linux", emulator, f"-DCASES={self.app}"]
        run("cmake", "-B", "build", *options, cwd=self.scratch)
        run("cmake", "--build", "build", cwd=self.scratch)
        self.assertRegex(
            run("ctest", "--test-dir", "build", cwd=self.scratch).stdout, r"(?s)clean \.+ +Passed.*racy \.+\**Failed"
        )
