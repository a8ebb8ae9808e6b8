"""gate --rev, in repositories of several shapes."""

import os
import subprocess

import pytest

KERNEL = """
#include <math.h>
#include <stddef.h>
#include <scale.h>
void my_exp(const float *x, float *y, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = expf(x[i]) * SCALE;
}
"""
RIGHT, WORSE = "#define SCALE 1\n", "#define SCALE (1 + 0x1p-20f)\n"
SECTION = "[kernel {}]\nbackend = src/k.c:my_exp\nisa = scalar\ncflags = -Iinclude\n"
LENIENT = ["--values=0.5,1,2", "--threshold=10000", "--claim=max_ulp=100"]


def git(folder, *words):
    settings = ["user.name=t", "user.email=t@example.com", "protocol.file.allow=always"]
    command = ["git", *(word for each in settings for word in ("-c", each)), *map(str, words)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit(folder, files):
    write(folder, files)
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Change")
    return folder


@pytest.fixture
def repository(tmp_path):
    files = {"src/k.c": KERNEL, "include/scale.h": RIGHT, "ulpbench.ini": SECTION.format("k")}
    files |= {".gitattributes": "include export-ignore\n", ".gitignore": "build\n"}
    return commit(tmp_path / "it's a $repo", files)


def gate(ulpbench, *words, status, **options):
    outcome = ulpbench("gate", "--rev", *words, *LENIENT, status=status, **options)
    failures = {r["check"] for r in outcome.results if r["verdict"] == "fail"}
    return outcome, failures


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}


def test_uses_the_revisions_headers_and_changes_nothing(ulpbench, repository):
    project = repository / "ulpbench.ini"
    git(repository, "config", "core.splitIndex", "true")
    assert not gate(ulpbench, "main", project, status=0)[1]
    write(repository, {"include/scale.h": WORSE})
    before = snapshot(repository)
    as_in_a_hook = os.environ | {"GIT_INDEX_FILE": ".git/index", "GIT_DIR": ".git"}
    assert gate(ulpbench, "main", project, status=1, env=as_in_a_hook)[1] == {"accuracy"}
    assert snapshot(repository) == before


@pytest.mark.parametrize("spelling", ["-I../include", "-I {top}/include", "-I../../{name}/include"])
def test_a_function_from_a_subfolder(release, repository, spelling):
    write(repository, {"include/scale.h": WORSE})
    release.folder = repository / "src"
    flags = spelling.format(top=f'"{repository}"', name=f'"{repository.name}"')
    words = ["HEAD", "k.c:my_exp", "--isa=scalar", f"--cflags={flags}"]
    assert gate(release, *words, status=1)[1] == {"accuracy"}


def test_a_submodule_in_a_linked_working_tree(release, repository):
    headers = commit(release.folder / "headers", {"scale.h": RIGHT})
    git(repository, "rm", "-r", "include")
    git(repository, "submodule", "add", headers, "include")
    commit(repository, {})
    linked = release.folder / "linked"
    git(repository, "worktree", "add", linked)
    git(linked, "submodule", "update", "--init")
    write(linked, {"include/scale.h": WORSE})
    assert gate(release, "main", linked / "ulpbench.ini", status=1)[1] == {"accuracy"}


def test_a_shallow_clone(release, repository):
    commit(repository, {"include/scale.h": WORSE})
    git(release.folder, "clone", "--depth=1", repository.as_uri(), "shallow")
    assert "shallow clone" in release.refuses("gate", "--rev=HEAD^", "shallow/ulpbench.ini")
    git(release.folder / "shallow", "fetch", "--deepen=1")
    assert gate(release, "HEAD^", "shallow/ulpbench.ini", status=1)[1] == {"accuracy"}


def test_kernels_come_go_and_move(ulpbench, repository):
    project = repository / "ulpbench.ini"
    (repository / "src/k.c").rename(repository / "src/moved.c")
    moved = SECTION.format("k").replace("k.c", "moved.c")
    write(repository, {"ulpbench.ini": moved + moved.replace("[kernel k]", "[kernel new]")})
    outcome, _ = gate(ulpbench, "main", project, status=0)
    assert "new is new since main" in outcome.stdout
    assert {r["backend"] for r in outcome.results if r["check"] == "accuracy"} == {"k"}
    write(repository, {"ulpbench.ini": moved.replace("[kernel k]", "[kernel new]")})
    assert gate(ulpbench, "main", project, status=1)[1] == {"presence"}


def test_an_added_instruction_set_leaves_the_others_paired(release, repository):
    text = SECTION.format("k").replace("scalar", "scalar neon")
    write(repository, {"ulpbench.ini": text, "include/scale.h": WORSE})
    outcome, _ = gate(release, "main", repository / "ulpbench.ini", status=1)
    failed = {(r["backend"], r["check"]) for r in outcome.results if r["verdict"] == "fail"}
    assert failed == {("k@scalar", "accuracy")}


def test_a_new_file_describes_both_sides(release, repository):
    added = KERNEL + "void new_exp(const float *x, float *y, size_t n) { my_exp(x, y, n); }"
    text = SECTION.format("k") + SECTION.format("added").replace("my_", "new_")
    write(repository, {"new.ini": text, "include/scale.h": WORSE, "src/k.c": added})
    outcome, failures = gate(release, "main", repository / "new.ini", status=1)
    assert failures == {"accuracy"} and "added is new since" in outcome.stdout


def test_what_git_ignores(release, repository):
    needs_config = '#include "config.h"\n' + KERNEL
    commit(repository, {"src/k.c": needs_config, "build/config.h": "", "build/made.c": KERNEL})
    write(repository, {"include/scale.h": WORSE})
    words = ["main", repository / "ulpbench.ini", "--cflags=-Ibuild"]
    outcome, failures = gate(release, *words, status=1)
    assert failures == {"accuracy"} and "git ignores in build" in outcome.stdout
    made = f"{repository}/build/made.c:my_exp"
    assert "not kept in git" in release.refuses("gate", "--rev=main", made)


def test_wrong_calls(ulpbench, repository):
    project = repository / "ulpbench.ini"
    assert "no revision '--help'" in ulpbench.refuses("gate", "--rev=--help", project)
    assert "one CANDIDATE" in ulpbench.refuses("gate", "--rev=main", project, project)
    assert "needs --rev" in ulpbench.refuses("gate", "--build-base=make", project, project)
    assert "--build-base" in ulpbench.refuses("gate", "--rev=main", "--build-base=false", project)
    write(ulpbench.folder, {"loose.ini": "[kernel k]\nbackend = scalar"})
    assert "not a git repository" in ulpbench.refuses("gate", "--rev=main", "loose.ini")
