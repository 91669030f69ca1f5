"""Compiling the public headers with each compiler, language and mode."""

import itertools

import support

COMPILERS = ("gcc", support.CLANG)
LANGUAGES = {name: ["-x", name.rstrip("0123456789")] for name in ["c11", "c23", "c++17", "c++23"]}
MODES = {"on": ["-DZONELINE_ENABLE"], "off": []}
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
EVERYTHING = ["-Weverything", "-Wno-c++98-compat", "-Wno-c++98-compat-pedantic", "-Werror"]
# The like of C++98 compatibility, for C.
EVERYTHING += ["-Wno-pre-c11-compat", "-Wno-pre-c23-compat"]
SAMPLES = support.SOURCE / "tests" / "headers"


class TestCase(support.TestCase):
    def setUp(self):
        super().setUp()
        self.require("gcc", "g++", support.CLANG)

    def for_each(self, check, compilers=COMPILERS, languages=("c11", "c++17"), modes=MODES):
        """Calls check(command, language) for each combination, where `command` starts a compilation."""
        for compiler, language, mode in itertools.product(compilers, languages, modes):
            with self.subTest(compiler=compiler, language=language, mode=mode):
                check([compiler, LANGUAGES[language], f"-std={language}", f"-I{support.INCLUDE}", MODES[mode]], language)

    def write(self, code):
        path = self.new_path(".txt")
        path.write_text(code)
        return path

    def object(self, command, code, *flags):
        output = self.new_path(".o")
        self.execute(command, flags, "-c", self.write(code), "-o", output)
        return output

    def undefined_symbols(self, path):
        return {line.split()[-1] for line in self.execute("nm", "--undefined-only", path).stdout.splitlines()}
