"""scripts/run and scripts/peers, and the installing that they share with the other scripts."""

import os
import shutil
import subprocess

from testing import ROOT


def test_packages_that_cannot_be_installed_are_named(tmp_path):
    for name in ("dpkg-query", "apt-get", "sudo"):
        (tmp_path / name).write_text("#!/bin/sh\nexit 1\n")
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run([ROOT / "scripts/run"], env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "libmpfr-dev" in done.stderr.splitlines()[-1]


def test_arguments_go_to_ulpbench_from_the_callers_folder(tmp_path):
    command = [ROOT / "scripts/run", "list", "--backend=scalar", "--json=list.json"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert '"scalar"' in (tmp_path / "list.json").read_text()


PEERS = ["onednn", "xnnpack", "onnxruntime", "torch", "sleef", "libmvec"]

# A checkout whose compiler only touches files, with stand-ins for the installers.
CHECKOUT = {
    ".gn": 'buildconfig = "//config.gn"',
    "config.gn": 'set_default_toolchain("//:fake")',
    "BUILD.gn": """
        toolchain("fake") {
          tool("cc") {
            command = "touch {{output}}"
            outputs = [ "{{source_out_dir}}/{{source_name_part}}.o" ]
          }
          tool("link") {
            command = "cp /bin/true {{output}}"
            outputs = [ "{{output_dir}}/{{target_output_name}}" ]
            default_output_dir = "{{root_out_dir}}"
          }
          tool("stamp") { command = "touch {{output}}" }
        }
        executable("ulpbench") {}
        group("native") { deps = [ "//backends/peers:torch" ] }
        group("default") { deps = [ ":ulpbench" ] }""",
    "backends/peers/BUILD.gn": "".join(
        f"""executable("{peer}") {{
          sources = [ "{peer}.c" ]
          output_name = "{peer}.so"
          output_dir = "$root_out_dir/backends/peers"
        }}\n"""
        for peer in PEERS
    ),
    **{f"backends/peers/{peer}.c": "" for peer in PEERS},
    "backends/peers/xnnpack_api.h": '#define EXECUTORCH_VERSION "1"',
    "bin/dpkg-query": '#!/bin/sh\nshift 3; printf "%s installed\\n" "$@"',
    "bin/micromamba": """#!/bin/sh
        mkdir -p "$4/lib" "$4/executorch-1.dist-info"; touch "$4/lib/libtorch_cpu.so"
        if [ -n "$INTERRUPT" ]; then kill -INT $PPID; exit 1; fi
        touch "$4/lib/libdnnl.so"; echo >>installs""",
}


def test_run_and_peers_in_any_order_and_after_an_interrupt(tmp_path):
    for name, text in CHECKOUT.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
        (tmp_path / name).chmod(0o755)
    for name in ("scripts/run", "scripts/peers", "scripts/common.sh", "harness/version.h"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)

    def script(*words, status=0, **more):
        environment = os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"} | more
        done = subprocess.run(
            words,
            cwd=tmp_path,
            env=environment | {"PIP_NO_INDEX": "1"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr

    built = tmp_path / "out/release/backends/peers/onednn.so"
    script("scripts/run", "list")
    script("scripts/peers")
    script("ninja", "-C", "out/release")
    assert built.exists()
    shutil.rmtree(tmp_path / "out/peers")
    script("scripts/peers", status=130, INTERRUPT="1")
    assert not built.exists()
    script("scripts/run", "list")
    script("scripts/peers")
    script("scripts/peers")
    assert built.exists() and (tmp_path / "installs").read_text() == "\n" * 2
