"""The headers and their call sites compile cleanly, on and off."""

import re

import every_macro
import header_support
import support
from header_support import EVERYTHING, LANGUAGES, MODES, SAMPLES, STRICT


def all_uses(language):
    return every_macro.source(every_macro.USES + (every_macro.CXX_USES if "++" in language else []))


def samples(language):
    return [SAMPLES / "contexts.c"] + (sorted(SAMPLES.glob("*.cpp")) if "++" in language else [])


class Warnings(header_support.TestCase):
    def test_every_macro_has_a_use(self):
        used = set(re.findall(r"\b(ZL_\w+)\(", all_uses("c++17")))
        self.assertEqual(used, every_macro.public_macros())

    def test_strict_flags(self):
        def check(command, language):
            self.execute(command, STRICT, "-O2", "-c", self.write(all_uses(language)), samples(language))

        self.for_each(check, languages=LANGUAGES)

    def test_sites_need_no_initialisation_at_run_time(self):
        def check(command, _):
            self.execute(command, "-c", SAMPLES / "contexts.cpp", "-o", "contexts.o")
            self.assertNotIn("__cxa_guard_acquire", self.undefined_symbols("contexts.o"))

        self.for_each(check, languages=["c++23"], modes=["on"])

    def test_the_macros_compile_as_the_older_cxx_that_some_compilers_default_to(self):
        def check(command, _):
            self.execute(command, "-std=gnu++14", "-Wall", "-Werror", "-fsyntax-only", self.write(all_uses("c11")))

        self.for_each(check, languages=["c++17"])

    def test_everything_that_clang_has(self):
        def check(command, language):
            self.execute(command, EVERYTHING, "-fsyntax-only", self.write(all_uses(language)), samples(language))

        self.for_each(check, compilers=[support.CLANG], languages=LANGUAGES)

    def test_with_every_class_compiled_out(self):
        switches = [f"-DZONELINE_NO_{name}" for name in every_macro.CLASSES if name]

        def check(command, language):
            flags = EVERYTHING if command[0] == support.CLANG else STRICT
            self.execute(command, flags, switches, "-fsyntax-only", self.write(all_uses(language)), samples(language))

        self.for_each(check, modes=["on"])

    def test_clang_tidy_bugprone(self):
        self.require(support.CLANG_TIDY)
        tidy = [support.CLANG_TIDY, "--config={Checks: '-*,bugprone-*,clang-analyzer-deadcode.*', WarningsAsErrors: '*'}"]

        def check(command, language):
            self.execute(tidy, self.write(all_uses(language)), samples(language), "--", command[1:])

        self.for_each(check, compilers=[support.CLANG])

    def test_off_mode_for_other_platforms(self):
        targets = ["x86_64-pc-windows-msvc", "i686-pc-windows-msvc", "arm64-apple-darwin", "x86_64-apple-darwin"]

        def check(command, language):
            for target in targets:
                flags = [f"--target={target}", "-ffreestanding", "-nostdlibinc", STRICT]
                self.execute(command, flags, "-c", self.write(all_uses(language)), SAMPLES / "contexts.c")

        self.for_each(check, compilers=[support.CLANG], modes=["off"])

    def test_on_mode_for_aarch64(self):
        def check(command, language):
            flags = ["--target=aarch64-linux-gnu", "-ffreestanding", "-nostdlibinc", EVERYTHING]
            self.execute(command, flags, "-c", self.write(all_uses(language)))

        self.for_each(check, compilers=[support.CLANG], modes=["on"])

    def test_off_mode_without_gnu_extensions(self):
        """GCC stands in for a compiler that has none: the headers are told that it is not GCC."""

        def check(command, language):
            code = "#include <stdint.h>\n#include <string.h>\n#undef __GNUC__\n" + all_uses(language)
            expanded = self.execute(command, "-E", self.write(code)).stdout
            self.assertNotRegex(expanded[expanded.index("struct zl_str") :], "__attribute__|__extension__|__builtin")
            self.object(command, code, "-pedantic-errors")

        self.for_each(check, compilers=["gcc"], modes=["off"])

    def test_on_mode_names_the_platforms_that_it_needs(self):
        header = support.INCLUDE / "zoneline" / "zoneline.h"
        flags = ["--target=arm64-apple-darwin", "-ffreestanding", "-fsyntax-only", MODES["on"]]
        self.assertIn("records on Linux", self.execute(support.CLANG, flags, header, status=1).stderr)
