"""Emulators and launchers, and whose fault it is when something goes wrong on them."""

import getpass
import json
import os
import platform
import shlex
import shutil
import socket
import subprocess
import time

import numpy as np
import pytest
from testing import ARM_QEMU

HOST = platform.machine()
FAULTS = {
    "reads_past": ("out_of_bounds", "read past the end of x, at element 1 of 1"),
    "reads_before": ("out_of_bounds", "read before the start of x, at element -1"),
    "writes_past": ("out_of_bounds", "past the end of max, at element 1 of 1"),
    "crashes": ("crash", "Segmentation fault"),
    "hangs": ("hang", "did not return"),
    "gives_nan": ("special_value", "gave nan"),
    "changes_mode": ("float_mode", "left the floating-point mode changed"),
    "clobbers": ("registers", "did not restore the callee-saved register"),
}
SMALL = ["--op=softmax", "--variant=default", "--types=f32", "--shape=3x100"]


def assert_faults_are_caught(ulpbench, architecture, *where):
    selection = [f"--backend=conduct-{architecture}", "--timeout=1", "--quick", *where]
    results = {r["variant"]: r for r in ulpbench("verify", *selection, status=1).results}
    assert results.pop("honest")["verdict"] == "pass"
    assert results.keys() == FAULTS.keys()
    for variant, (kind, words) in FAULTS.items():
        assert results[variant]["verdict"] == "fail"
        assert results[variant]["failure"]["kind"] == kind
        assert words in results[variant]["reason"]


def test_faults_on_this_cpu(ulpbench):
    assert_faults_are_caught(ulpbench, HOST)


@pytest.mark.parametrize("architecture", ["aarch64", "hexagon"])
def test_faults_under_qemu(ulpbench, architecture):
    assert_faults_are_caught(ulpbench, architecture, "--emulate")


def test_faults_under_bochs(release):
    assert_faults_are_caught(release, "x86_64", "--emulate")


@pytest.mark.parametrize("script", [None, "#!/bin/sh\necho 'out of order' >&2\nexit 3\n"])
@pytest.mark.parametrize(
    ("backend", "program", "package"),
    [
        ("neon", "qemu-aarch64", "qemu-user"),
        ("hvx", "qemu-hexagon", "qemu-user"),
        ("avx512", "bochs", "bochs-term"),
    ],
)
def test_missing_or_broken_emulator(ulpbench, backend, program, package, script):
    if script:
        (ulpbench.folder / program).write_text(script)
        (ulpbench.folder / program).chmod(0o755)
    environment = os.environ | {"PATH": str(ulpbench.folder)}
    [result] = ulpbench(
        "verify", "--backend", backend, "--emulate", status=2, env=environment
    ).results
    assert result["verdict"] == "skip"
    assert "missing or broken" in result["reason"] and package in result["reason"]


def test_bochs_is_neither_timed_nor_counted(ulpbench):
    [result] = ulpbench("bench", "--backend=avx512", "--emulate", *SMALL, status=2).results
    assert result["verdict"] == "skip" and "ns_per_element" not in result


def test_what_an_older_cpu_lacks_goes_to_an_emulator(release):
    cpu, backend, emulator = {
        "x86_64": ("Haswell", "avx512", "bochs"),
        "aarch64": ("neoverse-n1", "sve", "qemu-aarch64"),
    }[HOST]
    command = [f"qemu-{HOST}", "-cpu", cpu, release.program, "list", *SMALL[:3], "--json=-"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    [row] = [row for row in json.loads(listing)["results"] if row["backend"] == backend]
    assert (row["execution"], row["target"]) == ("emulated", emulator)


def test_this_cpu_is_named(ulpbench):
    """Reports keep the times of different machines apart by this name."""
    ulpbench("list", "--backend=scalar", *SMALL[:3], "--json=list.json")
    machine = json.loads((ulpbench.folder / "list.json").read_text())["machine"]
    assert machine["architecture"] == HOST and machine["cpu"] not in ("", "Unknown")


def test_emulator_as_launcher_is_seen_through(ulpbench):
    launcher = f"{ARM_QEMU} -cpu neoverse-n1"
    selection = ["--backend=neon", "--backend=sve", "--launcher", launcher, *SMALL]
    neon, sve = ulpbench("verify", *selection).results
    assert (neon["verdict"], neon["execution"], neon["target"]) == ("pass", "emulated", launcher)
    assert sve["verdict"] == "skip" and "lacks sve" in sve["reason"]
    assert not any("ns_per_element" in r for r in ulpbench("bench", *selection, status=2).results)


def test_launcher_may_print_a_banner(ulpbench):
    launcher = """sh -c 'echo Welcome; exec "$@"' --"""
    [result] = ulpbench("bench", "--backend=scalar", "--launcher", launcher, *SMALL).results
    assert result["execution"] == "native" and result["ns_per_element"] > 0


def test_launcher_that_fails(ulpbench):
    [result] = ulpbench("verify", "--backend=scalar", "--launcher=no-such-board", status=2).results
    assert result["verdict"] == "skip" and "no-such-board" in result["reason"]


@pytest.fixture(scope="module")
def ssh(tmp_path_factory):
    """The command that reaches our own sshd, on loopback."""
    folder = tmp_path_factory.mktemp("sshd")
    for key in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "uploads").mkdir()
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\nUsePAM yes\n"
        f"SetEnv TMPDIR={folder}/uploads HOME={folder}\n"  # where no profile slows a login
        "KexAlgorithms curve25519-sha256\n"  # the default takes most of a login's time
    )
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    sshd = shutil.which("sshd", path="/usr/sbin")
    with subprocess.Popen([sshd, "-D", "-f", folder / "config"]) as server:
        command = ["ssh", "-F", "none", "-p", str(port), "-i", f"{folder}/user", "-oBatchMode=yes"]
        command += [f"-oUserKnownHostsFile={folder}/known", f"{getpass.getuser()}@127.0.0.1"]
        try:
            for _ in range(50):
                if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
                    break
                time.sleep(0.1)
            yield shlex.join(command)
        finally:
            server.terminate()
    assert not list((folder / "uploads").iterdir())


def test_board_over_ssh_is_timed_as_native(ulpbench, ssh):
    [result] = ulpbench("bench", "--backend=scalar", "--launcher", ssh, *SMALL).results
    assert (result["execution"], result["target"]) == ("native", ssh)
    assert result["ns_per_element"] > 0


def test_board_over_ssh_gives_the_same_bits(ulpbench, ssh):
    x = np.random.default_rng(0).normal(size=(300, 1000)).astype("f4")
    here = ulpbench.compute("--backend=scalar", "--op=softmax", inputs=[x])
    there = ulpbench.compute("--backend=scalar", "--op=softmax", "--launcher", ssh, inputs=[x])
    assert np.array_equal(here, there)


def test_faults_over_ssh(release, ssh):
    """Each fault ends a runner, so the hundreds that follow share one login."""
    program, *options = shlex.split(ssh)
    shared = [program, "-S", str(release.folder / "login"), *options]
    with subprocess.Popen([program, "-M", "-N", *shared[1:]]) as login:
        try:
            assert_faults_are_caught(release, HOST, "--launcher", shlex.join(shared))
        finally:
            login.terminate()
