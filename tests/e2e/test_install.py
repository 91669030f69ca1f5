"""Outside projects build and record against an installed tree that was moved, and against the sources."""

import json
import os
import shlex
import shutil
import tempfile
import urllib.request
from pathlib import Path

import support
from support import CMAKE

JOBS = ["--parallel", os.cpu_count()]
# All that a build without the tests may need.
SOURCES = ["CMakeLists.txt", "CHANGELOG.md", "LICENSE", "README.md", "cmake", "completions", "docs", "include", "src", "viewer"]
# CMake then finds no library or header, as on a machine without the tools' packages.
NO_LIBRARIES = ["-DCMAKE_FIND_ROOT_PATH=/nonexistent"] + [
    f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("LIBRARY", "INCLUDE")
]

PROGRAM = """
#include <zoneline/zoneline.h>
int main(void) {
    for (int i = 0; i < 3; i++) {
        ZL_ZONE("outside");
    }
    return 0;
}
"""
TARGETS = """
foreach(kind zoneline static off)
  add_executable(with_${kind} main.c)
  target_link_libraries(with_${kind} PRIVATE zoneline::${kind})
endforeach()
if(TARGET zoneline::cli)
  enable_testing()
  zoneline_add_check(NAME annotated COMMAND with_zoneline ZONES outside)
endif()
"""


def copy_sources(to):
    to.mkdir()
    for name in SOURCES:
        (shutil.copytree if (support.SOURCE / name).is_dir() else shutil.copy)(support.SOURCE / name, to / name)
    return to


class Outside(support.TestCase):
    def setUp(self):
        super().setUp()
        (self.dir / "main.c").write_text(PROGRAM)

    def build_project(self, get_zoneline, *flags):
        """Returns what configuring printed."""
        lists = f"cmake_minimum_required(VERSION 4.4)\nproject(outside C)\n{get_zoneline}\n{TARGETS}"
        (self.dir / "CMakeLists.txt").write_text(lists)
        configured = self.execute(CMAKE, "-S", ".", "-B", "out", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", flags)
        self.execute(CMAKE, "--build", "out", JOBS)
        return configured.stdout + configured.stderr

    def assert_records(self, program, zoneline):
        trace = self.new_path(".zlt")
        self.execute(zoneline, "record", "-o", trace, "--", program)
        self.assertEqual(self.counts(trace), {"outside": 3})

    def assert_finds_its_writer(self, program, **env):
        trace = self.new_path(".zlt")
        self.assertEqual(self.execute(program, env={"ZONELINE_OUTPUT": trace, **env}).stderr, "")
        self.assertEqual(self.counts(trace), {"outside": 3})

    def assert_check_passes(self):
        self.execute(Path(CMAKE).with_name("ctest"), "--test-dir", "out", "--no-tests=error")

    def assert_is_off(self, program):
        self.execute(program)
        self.assertNotRegex(self.execute("nm", program).stdout, r"(?m) [A-Z] zl_")


class MovedPrefix(Outside):
    prefix = None

    def setUp(self):
        super().setUp()
        if not MovedPrefix.prefix:
            folder = tempfile.TemporaryDirectory(prefix="zoneline-test-")
            self.addClassCleanup(folder.cleanup)
            source, build = copy_sources(self.dir / "source"), self.dir / "build"
            self.execute(CMAKE, "-S", source, "-B", build, "-DCMAKE_INSTALL_LIBDIR=lib", env={"CXX": "false"})
            self.execute(CMAKE, "--build", build, JOBS)
            generators = "DEB;TGZ" if shutil.which("dpkg-shlibdeps") else "TGZ"
            self.execute(Path(CMAKE).with_name("cpack"), "-G", generators, "-B", Path(folder.name) / "packages", cwd=build)
            self.execute(CMAKE, "--install", build, "--prefix", self.dir / "first")
            MovedPrefix.prefix = Path(shutil.move(self.dir / "first", Path(folder.name) / "moved"))
            shutil.rmtree(source)
            shutil.rmtree(build)
        self.installed = self.prefix / "bin" / "zoneline"

    def pkg_config(self, *arguments, **env):
        self.require("pkg-config")
        env["PKG_CONFIG_PATH"] = self.prefix / "lib" / "pkgconfig"
        return shlex.split(self.execute("pkg-config", "--cflags", "--libs", arguments, env=env).stdout)

    def with_pkg_config(self, *arguments, flags=(), **env):
        given = self.pkg_config(arguments, **env)
        program = self.new_path()
        self.execute(support.CC, "main.c", "-o", program, flags, given)
        return program

    def test_find_package(self):
        self.build_project("find_package(zoneline 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assert_records("out/with_zoneline", self.installed)
        self.assert_records("out/with_static", self.installed)
        self.assert_finds_its_writer("out/with_zoneline")
        self.assert_is_off("out/with_off")
        self.assert_check_passes()

    def assert_records_and_views(self, prefix, **env):
        self.prefix, zoneline = prefix, prefix / "bin" / "zoneline"
        self.execute(zoneline, "record", "-o", "run.zlt", self.with_pkg_config("zoneline", **env), env=env)
        url = self.start(zoneline, "view", "--no-open", "run.zlt").stdout.readline().strip()
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        self.assertIn(b"main.js", fetch(url).read())
        self.assertEqual([row["count"] for row in json.load(fetch(url + "api/report/stats"))["zones"]], [3])
        for path in ["man/man1/zoneline-record.1", "bash-completion/completions/zoneline", "doc/zoneline/docs/ci.md"]:
            self.assertTrue((prefix / "share" / path).stat().st_size)

    def test_the_tarball(self):
        (tarball,) = (self.prefix.parent / "packages").glob("*.tar.gz")
        self.execute("tar", "xf", tarball)
        self.assert_records_and_views(self.dir / tarball.name.removesuffix(".tar.gz"))

    def test_the_debian_package(self):
        self.require("dpkg-shlibdeps")
        (package,) = (self.prefix.parent / "packages").glob("*.deb")
        self.assertRegex(self.execute("dpkg-deb", "--field", package, "Depends").stdout, "libmicrohttpd.*libzstd")
        self.execute("dpkg-deb", "--extract", package, "root")
        root = self.dir / "root"
        self.assert_records_and_views(root / "usr", PKG_CONFIG_SYSROOT_DIR=root, LD_LIBRARY_PATH=root / "usr" / "lib")
        self.assertEqual(self.pkg_config("zoneline"), ["-DZONELINE_ENABLE", "-lzoneline"])

    def test_pkg_config_shared(self):
        program = self.with_pkg_config("zoneline")
        self.assertIn(str(self.prefix), self.execute("ldd", program).stdout)
        self.assert_records(program, self.installed)
        self.assert_finds_its_writer(program)

    def test_pkg_config_static(self):
        for arguments, flags in ((["zoneline-static"], []), (["--static", "zoneline"], ["-static"])):
            with self.subTest(arguments):
                program = self.with_pkg_config(arguments, flags=flags)
                self.assertNotIn("libzoneline", self.execute("readelf", "--dynamic", program).stdout)
                self.assert_records(program, self.installed)
                self.assert_finds_its_writer(program, PATH=self.installed.parent)

    def test_pkg_config_off(self):
        self.assert_is_off(self.with_pkg_config("zoneline-off"))

    def test_the_static_library_links_into_a_plugin(self):
        plugin = self.with_pkg_config("zoneline-static", flags=["-shared", "-fPIC"])
        host = self.new_path()
        (self.dir / "host.c").write_text(
            "#include <dlfcn.h>\n"
            'int main(int n, char **words) { return ((int (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "main"))(); }'
        )
        self.execute(support.CC, "host.c", "-o", host, "-ldl")
        self.assert_records([host, plugin], self.installed)

    def test_the_libraries_export_the_api_alone_and_need_libc_alone(self):
        shared, static = (self.prefix / "lib" / f"libzoneline.{suffix}" for suffix in ("so", "a"))
        for listing in (["--dynamic", shared], ["--extern-only", static]):
            lines = self.execute("nm", "--defined-only", "--portability", listing).stdout.splitlines()
            names = {line.split()[0] for line in lines if not line.endswith(":")}
            self.assertIn("zl_begin", names)
            self.assertEqual({name for name in names if not name.startswith("zl_")}, set())
        exported = self.execute("nm", "--defined-only", "--dynamic", "--just-symbols", shared).stdout.split()
        self.assertEqual(sorted(exported), (support.SOURCE / "tests" / "exported_symbols.txt").read_text().split())
        dynamic = self.execute("readelf", "--dynamic", shared).stdout
        self.assertNotRegex(dynamic, r"NEEDED.*\[(?!libc\.|libpthread\.|libdl\.|ld-linux)")
        self.assertRegex(dynamic, r"SONAME.*libzoneline\.so\.\d")
        self.assertRegex(dynamic, "NODELETE")


class FromSources(Outside):
    def test_fetch_content_builds_the_runtime_alone_and_forces_nothing(self):
        self.require("git")
        repository = copy_sources(self.dir / "repository")
        git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Sources"]):
            self.execute(git, command)

        printed = self.build_project(
            "enable_testing()\ninclude(FetchContent)\n"
            f"FetchContent_Declare(zoneline GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)\n"
            "FetchContent_MakeAvailable(zoneline)",
            NO_LIBRARIES,
        )

        self.assertRegex(printed, "runtime alone.*libzstd-dev")
        self.assert_records("out/with_zoneline", support.ZONELINE)
        self.assert_records("out/with_static", support.ZONELINE)
        self.assert_is_off("out/with_off")
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (self.dir / "out" / "CMakeCache.txt").read_text())
        commands = json.loads((self.dir / "out" / "compile_commands.json").read_text())
        own = [entry["command"].split() for entry in commands if entry["file"] == str(self.dir / "main.c")]
        flags = {word for words in own for word in words if word.startswith("-") and not word.startswith("-I")}
        self.assertLessEqual(flags, {"-DZONELINE_ENABLE", "-o", "-c", *os.environ.get("CFLAGS", "").split()})
        self.assertIn("Total Tests: 0", self.execute(Path(CMAKE).with_name("ctest"), "-N", cwd=self.dir / "out").stdout)
        self.execute(CMAKE, "--install", "out", "--prefix", "installed")
        self.assertFalse((self.dir / "installed").exists())

    def test_add_subdirectory_builds_a_writer_that_its_programs_find(self):
        self.build_project(f'add_subdirectory("{support.SOURCE}" zoneline)', "-DCMAKE_BUILD_TYPE=Debug")
        self.assert_finds_its_writer("out/with_zoneline")
        self.assert_finds_its_writer("out/with_static")
        self.assert_check_passes()

    def test_another_platform_gets_a_warning_and_the_off_mode(self):
        """The native compiler stands in for that platform's."""
        printed = self.build_project(f'add_subdirectory("{support.SOURCE}" zoneline)', "-DCMAKE_SYSTEM_NAME=FreeBSD")
        self.assertRegex(printed, r"(?s)CMake Warning.*off\s+mode")
        for kind in ("zoneline", "static", "off"):
            self.assert_is_off(f"out/with_{kind}")

    def test_a_missing_library_names_its_package(self):
        failed = self.execute(CMAKE, "-S", support.SOURCE, "-B", "out", NO_LIBRARIES, status=1)
        self.assertRegex(failed.stderr, r"apt-get install\s+libzstd-dev")
