"""A second `toprope run` builds only what has changed, and notices every change."""

import os
import shutil

import pytest
from harness import edit

BUILD = """cmake_minimum_required(VERSION 3.16)
project(greeting CXX)
add_library(words SHARED words.cpp)
add_executable(greet greet.cpp)
target_include_directories(greet PRIVATE first second)
target_link_libraries(greet words)
"""
GREET = """#include <cstdio>
#include "name.h"
const char *word();
#warning kept
int main() { std::printf("said %s %s %zu\\n", word(), NAME, sizeof(void *) * 8); }
"""


def spy_on_compilers(toprope):
    """Gives the file that lists their commands, and the variables under which they write it."""
    log, spies = toprope.folder / "compiled", toprope.folder / "spies"
    spies.mkdir()
    for name in ("c++", "g++"):
        (spies / name).write_text(
            f'#!/bin/sh\necho "$(pwd -P): $@" >> {log}\nexec {shutil.which(name)} "$@"\n'
        )
        (spies / name).chmod(0o755)
    # A launcher such as ccache would run the preprocessor itself.
    return log, {"PATH": f"{spies}:{os.environ['PATH']}", "CMAKE_CXX_COMPILER_LAUNCHER": ""}


def test_a_programs_kernel_is_compiled_once_for_each_edit(toprope):
    sample = toprope.copy("examples/add_kernel_launch")
    log, env = spy_on_compilers(toprope)
    kernel = sample / "add_custom.cpp"
    kernel.write_text(kernel.read_text() + "int noisy() {}\n")

    def compilations(status=0):
        log.write_text("")
        assert "no return statement" in toprope("run", sample, "--verbose", env=env, status=status).stdout
        return log.read_text().count("pass0.ii")

    assert compilations() == 1  # though the control run builds it too
    assert compilations() == 0
    edit(kernel, "Add(", "Sub(")
    assert compilations(status=1) == 1


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="a head start needs a second CPU")
def test_a_kernel_that_was_launched_before_is_compiled_during_the_build(toprope):
    sample = toprope.copy("tests/toolkit/projects/framework")
    log, env = spy_on_compilers(toprope)
    toprope("run", sample, env=env)
    log.write_text("")
    edit(sample / "ScaleCustom/op_kernel/scale_custom.cpp", "#define OFFSET 0", "#define OFFSET 1")
    wait = f"for i in $(seq 300); do grep -q pass0.ii {log} && break; sleep 0.1; done"
    edit(sample / "AclNNInvocation/run.sh", "./execute_op", f"{wait}\n./execute_op")
    toprope("run", sample, env=env, status=1)
    [command] = [line for line in log.read_text().splitlines() if "pass0.ii" in line]
    assert "/build_out/" in command.split(": ")[0]


def test_only_changes_are_built_again(toprope):
    sample = toprope.copy("tests/toolkit/projects/framework")
    test = sample / "AclNNInvocation"
    (test / "second").mkdir()
    (test / "second/name.h").write_text('#define NAME "you"\n')
    (test / "CMakeLists.txt").write_text(BUILD)
    (test / "greet.cpp").write_text(GREET)
    (test / "words.cpp").write_text('const char *word() { return "hello"; }\n')
    edit(test / "run.sh", "./execute_op", "cmake -B b . && cmake --build b && b/greet\n./execute_op")
    log, env = spy_on_compilers(toprope)

    def run():
        log.write_text("")
        output = toprope("run", sample, "--verbose", env=env).stdout
        assert "#warning kept" in output
        return output, log.read_text()

    output, compiled = run()
    assert "said hello you 64" in output and "greet.cpp" in compiled and "main.cpp" in compiled

    edit(sample / "ScaleCustom/op_kernel/scale_custom.cpp", "#define OFFSET 0", "#define OFFSET (1 - 1)")
    output, compiled = run()
    assert "said hello you 64" in output and "scale_custom.cpp" in compiled
    assert not [
        name
        for name in ("greet", "words", "main.cpp", "aclnn_", "op_host", "CompilerABI")
        if name in compiled
    ]

    edit(test / "words.cpp", "hello", "goodbye")
    (test / "first").mkdir()
    (test / "first/name.h").write_text('#define NAME "all"\n')  # which hides the other
    output, compiled = run()
    assert "said goodbye all 64" in output and "main.cpp" not in compiled
