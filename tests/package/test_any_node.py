"""Starts the command, an example and the C example in processes of their own, on whatever this machine has."""

import json
import os
import platform
import re
import shutil
import subprocess
import unittest
from pathlib import Path

PROGRAMS = Path(os.environ["VICINAL_PROGRAMS"])
SEARCH = (
    "vicinal",
    "neighbors",
    Path(__file__).resolve().parents[2] / "examples" / "ice.xyz",
    "--cutoff",
    "3.2",
    "--json",
)
HIDDEN = {"CUDA_VISIBLE_DEVICES": ""}


def run(program, *arguments, through=(), **variables):
    command = [*through, PROGRAMS / program, *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=300)


INFO = run("vicinal", "info").stdout
ANY_X86 = platform.machine() == "x86_64" and "default target" in INFO
USABLE = re.findall(r"^gpu +(\d+): .*, usable$", INFO, re.MULTILINE)
TOO_OLD = re.findall(r"^gpu +(\d+): (.*), (sm_\d+), unusable: .* this build is for (sm_\d+)", INFO, re.MULTILINE)


class AnyNode(unittest.TestCase):
    def silent(self, *command, **variables):
        result = run(*command, **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_without_a_gpu_all_compute_on_the_host_in_silence(self):
        found = json.loads(self.silent(*SEARCH, **HIDDEN))
        self.assertEqual(found["pairs"], 768)
        self.assertNotEqual(found["backend"], "cuda")
        self.assertRegex(self.silent("02_replay", **HIDDEN), "on (OpenMP|Serial)\nspacing 1.4: 6 neighbours")
        self.assertIn("18 neighbours", self.silent("13_c_search", **HIDDEN))

    def test_kokkos_may_be_asked_for_its_configuration(self):
        self.assertIn('"pairs": 768', self.silent(*SEARCH, **HIDDEN, KOKKOS_PRINT_CONFIGURATION="1"))

    def test_more_threads_than_kokkos_takes_do_not_crash_the_start(self):
        many = {"OMP_NUM_THREADS": "600", "OMP_WAIT_POLICY": "passive"}
        self.assertIn('"pairs": 768', run(*SEARCH, **HIDDEN, **many).stdout)
        self.assertIn("18 neighbours", run("13_c_search", **HIDDEN, **many).stdout)

    def test_info_says_why_there_is_no_gpu(self):
        self.assertRegex(self.silent("vicinal", "info", **HIDDEN), "gpu +none: .*CUDA")

    def test_asking_for_a_gpu_that_is_not_there_is_an_error(self):
        for request in ("--backend", "cuda"), ("--device", "0"):
            result = run(*SEARCH, *request, **HIDDEN)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertRegex(
                result.stderr, "^vicinal: (a GPU was asked for|the backend cuda is not in this build).*\n$"
            )

    @unittest.skipUnless(USABLE, "needs a usable GPU")
    def test_each_usable_gpu_can_be_chosen(self):
        for request in (), *(("--device", ordinal) for ordinal in USABLE):
            found = json.loads(self.silent(*SEARCH, *request))
            self.assertEqual((found["pairs"], found["backend"]), (768, "cuda"))
        self.assertIn("on Cuda\nspacing 1.4: 6 neighbours", self.silent("02_replay"))
        self.assertIn("device is 99", run(*SEARCH, "--device", "99").stderr)

    @unittest.skipUnless(USABLE, "needs a usable GPU")
    def test_a_gpu_that_is_hidden_from_kokkos_is_unusable(self):
        self.assertIn('"cuda"', self.silent(*SEARCH, KOKKOS_VISIBLE_DEVICES=USABLE[-1]))
        self.assertIn("KOKKOS_VISIBLE_DEVICES hides", run("vicinal", "info", KOKKOS_VISIBLE_DEVICES="99").stdout)

    @unittest.skipUnless(TOO_OLD and not USABLE, "needs a build for a newer architecture than any GPU here")
    def test_an_older_gpu_is_refused_or_passed_over(self):
        ordinal, *facts = TOO_OLD[0]
        refusal, fallback = run(*SEARCH, "--device", ordinal), run(*SEARCH)
        self.assertEqual((refusal.returncode, fallback.returncode, json.loads(fallback.stdout)["pairs"]), (1, 0, 768))
        for result in refusal, fallback, run("02_replay"):
            self.assertEqual(result.stderr.count("\n"), 1)
            for fact in *facts, "build Kokkos and vicinal for":
                self.assertIn(fact, result.stderr)

    @unittest.skipUnless(ANY_X86, "needs a default build for x86")
    def test_the_best_instruction_set_is_chosen_and_can_be_overridden(self):
        flags = Path("/proc/cpuinfo").read_text().split()
        offered = {"baseline": "portable"}
        if "avx2" in flags:
            offered["avx2"] = "AVX2"
        if "avx512_vbmi2" in flags:
            offered["avx512"] = "AVX-512"
        self.assertIn(f"{list(offered.values())[-1]} lanes", self.silent("vicinal", "info", VICINAL_SIMD=""))
        for setting, name in offered.items():
            self.assertIn(f"{name} lanes", self.silent("vicinal", "info", VICINAL_SIMD=setting))
            self.assertEqual(json.loads(self.silent(*SEARCH, VICINAL_SIMD=setting, **HIDDEN))["pairs"], 768)

    @unittest.skipUnless(ANY_X86 and "build type Release" in INFO, "needs an optimised default build for x86")
    def test_no_simd_operation_stays_a_call(self):
        """One that did would give the right answer, many times as slowly."""
        symbols = subprocess.run(["nm", "-C", PROGRAMS / "vicinal"], capture_output=True, text=True, check=True).stdout
        self.assertIn("SimdLanes::call<", symbols)
        self.assertEqual(
            re.findall(r"^\w+ \w (?:\S+ )?vicinal::detail::N_AVX\w+::(?!SimdLanes::call<).*", symbols, re.M), []
        )

    def test_an_unknown_instruction_set_is_refused(self):
        for command in SEARCH, ("vicinal", "info"), ("13_c_search",):
            result = run(*command, VICINAL_SIMD="sse9", **HIDDEN)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, "VICINAL_SIMD is 'sse9', but .* offers only: ")

    @unittest.skipUnless(ANY_X86 and shutil.which("qemu-x86_64"), "needs QEMU and a default build for x86")
    def test_older_cpus_get_the_same_pairs(self):
        for cpu, name in ("qemu64", "portable"), ("Nehalem", "portable"), ("Haswell", "AVX2"):
            qemu = "qemu-x86_64", "-cpu", cpu
            self.assertIn(f"{name} lanes", run("vicinal", "info", through=qemu).stdout)
            self.assertEqual(json.loads(run(*SEARCH, through=qemu, **HIDDEN).stdout)["pairs"], 768)
            self.assertIn("18 neighbours", run("13_c_search", through=qemu, **HIDDEN).stdout)
            self.assertIn("offers only", run("vicinal", "info", through=qemu, VICINAL_SIMD="avx512").stderr)


if __name__ == "__main__":
    unittest.main()
