"""Switched off, annotations leave nothing behind, and are refused wherever they would be refused when on."""

import re

import every_macro
import header_support
import support
from every_macro import CXX_USES, USES


class LeavesNothing(header_support.TestCase):
    def test_optimised_code_is_that_of_the_program_without_annotations(self):
        def sections(command, code):
            path = self.object(command, code, "-O2", ["-fno-addrsig"] if command[0] == support.CLANG else [])
            dump = self.execute("objdump", "--full-contents", "--reloc", path).stdout
            return dump[dump.index("RELOCATION RECORDS") :]

        def check(command, language):
            uses = USES + ([] if language == "c11" else [use.replace(" work();", "") for use in CXX_USES])
            annotated, plain = (sections(command, every_macro.source(uses, flag)) for flag in (True, False))
            self.assertTrue(annotated == plain, f"{len(annotated)} characters of objdump, against {len(plain)}")

        self.for_each(check, modes=["off"])

    def test_unoptimised_code_has_no_names_and_needs_nothing(self):
        def check(command, language):
            path = self.object(command, every_macro.source(USES), "-O0")
            self.assertFalse(every_macro.NAME.encode() in path.read_bytes())
            self.assertNotRegex(self.execute("nm", path).stdout, r"(?m) [tTwW] .*zl_|__func__")
            self.assertEqual({name for name in self.undefined_symbols(path) if not re.search("some_|work", name)}, set())

        self.for_each(check, modes=["off"])

    def test_no_argument_is_evaluated(self):
        def check(command, _):
            for level in ("-O0", "-O2"):
                program = self.new_path()
                self.execute(command, level, self.write(every_macro.counting_program(USES)), "-o", program)
                self.assertEqual(self.execute(program).stdout.split(), ["0"] * len(USES))

        self.for_each(check, modes=["off"])


class RefusedInBothModes(header_support.TestCase):
    def assert_each_refused(self, placeholder, replacement):
        uses = [use for use in USES if f"${placeholder}" in use and "DOMAIN_ENABLE" not in use]
        code = "#include <zoneline/zoneline.h>\nextern uint32_t some_color; extern const zl_domain *some_domains;\n"
        code += every_macro.source(uses, **{placeholder: replacement})
        path = self.write(code)
        lines = {number for number, line in enumerate(code.split("\n"), 1) if line.startswith("void use_")}
        self.assertEqual(len(lines), len(uses))

        def check(command, _):
            limit = "-ferror-limit=0" if command[0] == support.CLANG else "-ftrack-macro-expansion=0"
            errors = self.execute(command, limit, "-fsyntax-only", path, status=1).stderr
            refused = {int(number) for number in re.findall(rf"{path.name}:(\d+):\d+: error", errors)}
            self.assertEqual(lines - refused, set())

        self.for_each(check)

    def test_a_name_that_is_not_a_literal(self):
        self.assert_each_refused("name", "some_text")

    def test_a_colour_that_is_not_a_constant(self):
        self.assert_each_refused("color", "some_color")

    def test_a_domain_that_is_not_a_constant(self):
        self.assert_each_refused("domain", "*some_domains")

    def assert_refused(self, code, **matrix):
        """`code` must compile without its zone, and not with it."""
        path = self.write(f"#include <zoneline/zoneline.h>\n{code}\n")

        def check(command, _):
            self.execute(command, "-fsyntax-only", "-DZONE=enum { no_zone }", path)
            self.execute(command, "-fsyntax-only", '-DZONE=ZL_ZONE("zone")', path, status=1)

        self.for_each(check, **matrix)

    def test_a_zone_outside_a_function(self):
        self.assert_refused("ZONE;")

    def test_a_jump_past_a_zone(self):
        code = "void f(int n) { if (n) goto out; ZONE; out:; }"
        self.assert_refused(code, languages=["c++17"])
        self.assert_refused(code, languages=["c11"], compilers=[support.CLANG])

    def test_a_zone_in_a_constexpr_function(self):
        self.assert_refused("constexpr int f() { ZONE; return 1; }", languages=["c++17"])
