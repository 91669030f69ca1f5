"""What the macros evaluate when they are compiled in, and objects of both modes in one program."""

import re

import every_macro
import support
from every_macro import CLASSES, USES

# These do their work while nothing records too, or only make a value.
ALWAYS_EVALUATED = r"ZL_(THREAD_NAME|PROCESS_NAME|EXECUTOR_NAME|INFO|DOMAIN_ENABLE|SAMPLE_TASKS|START|BACKENDS)|= ZL_(STR|ID)"


def argument_counts(uses, evaluated):
    return {use: len(every_macro.variables_in(use)) if evaluated(use) else 0 for use in uses}


class Arguments(support.TestCase):
    def evaluated(self, uses, *flags, recording=True, cxx=False):
        program = self.compile(every_macro.counting_program(uses), "-O0", "-g0", *flags, cxx=cxx)
        if recording:
            self.record(program)
        output = self.recorded.stdout if recording else self.execute(program).stdout
        return dict(zip(uses, map(int, output.split())))

    def test_each_is_evaluated_once_while_recording(self):
        for cxx in (False, True):
            self.assertEqual(self.evaluated(USES, cxx=cxx), argument_counts(USES, lambda _: True))

    def test_none_is_evaluated_while_dormant(self):
        expected = argument_counts(USES, lambda use: re.search(ALWAYS_EVALUATED, use))
        for cxx in (False, True):
            self.assertEqual(self.evaluated(USES, recording=False, cxx=cxx), expected)

    def test_a_switch_compiles_out_its_class_and_no_other(self):
        for name in filter(None, CLASSES):
            with self.subTest(name):
                removed = CLASSES[name] + (CLASSES["DATA"] if name == "ZONES" else [])
                expected = argument_counts(USES, lambda use, removed=removed: use not in removed)
                self.assertEqual(self.evaluated(USES, f"-DZONELINE_NO_{name}"), expected)

    def test_a_class_that_is_compiled_out_needs_no_library(self):
        for name in filter(None, CLASSES):
            with self.subTest(name):
                code = every_macro.counting_program(CLASSES[name])
                program = self.compile(code, "-O0", "-g0", "-DZONELINE_ENABLE", f"-DZONELINE_NO_{name}", runtime="off")
                self.assertEqual(set(self.execute(program).stdout.split()), {"0"})


class MixedModes(support.TestCase):
    SHARED = """
        #include <zoneline/zoneline.hpp>
        #include <utility>
        ZL_DOMAIN(library, "library");
        struct request {
            zoneline::range range;
            zl_task task;
            zl_range plain;
            int after = 42;
        };
        request pass_through_off(request given, zoneline::scope &scope, const zoneline::domain &domain);
    """
    OFF = """
        request pass_through_off(request given, zoneline::scope &scope, const zoneline::domain &domain) {
            ZL_ZONE_IN(library, "off zone");
            zoneline::scope own("off scope");
            zoneline::range range = domain.start("off range");
            domain.mark("off mark");
            own.close();
            scope.close();
            return given;
        }
    """
    ON = """
        int main() {
            const zoneline::domain domain(library);
            zoneline::scope scope("on scope");
            request made{domain.start("on range"), {}, ZL_RANGE_START("plain range")};
            request back = pass_through_off(std::move(made), scope, domain);
            ZL_RANGE_END(back.plain);
            ZL_ZONE("on zone");
            return back.after == 42 ? 0 : 1;
        }
    """

    def test_on_and_off_objects_link_in_either_order_and_run_together(self):
        def compiled(code, *flags):
            return self.compile(self.SHARED + code, "-c", *flags, cxx=True, runtime="off")

        for level in ("-O0", "-O2"):
            objects = [compiled(self.OFF, level), compiled(self.ON, level, "-DZONELINE_ENABLE")]
            for order in (objects, objects[::-1]):
                trace = self.record(self.compile("", order, cxx=True))
                self.assertEqual(self.counts(trace), {"on scope": 1, "on range": 1, "plain range": 1, "on zone": 1})

    def test_an_inline_function_keeps_its_names_when_objects_compile_out_different_classes(self):
        shared = """
            #include <zoneline/zoneline.h>
            inline __attribute__((always_inline)) void both() {
                ZL_MARK("mark");
                ZL_ZONE("zone");
            }
            void other();
        """
        flags = ["-c", "-DZONELINE_ENABLE", "-DZONELINE_NO_MARKS"]
        other = self.compile(shared + "void other() { both(); }", flags, cxx=True, runtime="off")
        program = self.compile(shared + "int main() { both(); other(); }", other, cxx=True)
        self.assertEqual(self.counts(self.record(program)), {"zone": 2})
