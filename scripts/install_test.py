"""The installed program and library, away from the checkout."""

import os
import platform
import re
import subprocess

import pytest
from testing import RELEASE, ROOT


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a command with the unpacked Debian package as the only ulpbench."""
    folder = tmp_path_factory.mktemp("package")
    package = subprocess.check_output([ROOT / "scripts/package"], text=True).strip()
    subprocess.run(["dpkg-deb", "-x", package, folder], check=True)
    environment = os.environ | {
        "PATH": f"{folder}/usr/bin:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": f"{folder}/usr/lib",
        "PKG_CONFIG_PATH": f"{folder}/usr/lib/pkgconfig",
    }
    return lambda line: subprocess.check_output(
        ["bash", "-ec", line], cwd=folder, env=environment, text=True
    )


def test_every_backend_runs(shell):
    tensor = "usr/lib/ulpbench/tensors/resnet50_logits.npy"
    output = shell(
        f"ulpbench verify --op softmax --types f32 --variant default --emulate --input {tensor}"
    )
    assert output.splitlines()[-1].startswith("15 passed, 0 failed, 0 skipped")


def test_a_new_backend_builds(shell):
    assert "1 passed" in shell("ulpbench new mine | tail -n 2 | bash -e")


def test_the_example_links_a_backend(shell):
    flags = "$(pkg-config --define-prefix --cflags ulpbench)"
    backend = "$(pkg-config --define-prefix --variable=backends ulpbench)/scalar.so"
    output = shell(f"cc usr/share/doc/ulpbench/softmax.c {flags} {backend} && ./a.out")
    assert output == "0.090031 0.244728 0.665241\n0.500000 0.500000 0.000000\n"


LIBRARY = "$(pkg-config --define-prefix --cflags --libs ulpbench-kernels)"
EXAMPLE_OUTPUT = "0.090031 0.244728 0.665241   0 0 243\n0.500000 0.500000 0.000000   255 255 12\n"
USER_TEST = f"-Wall -Wextra -Werror -pthread {ROOT}/backends/library/user_test.c"
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 install")


def test_library_by_pkg_config(shell):
    assert shell(f"cc usr/share/doc/ulpbench/library.c {LIBRARY} && ./a.out") == EXAMPLE_OUTPUT
    assert re.findall(r"NEEDED +(\S+)", shell("objdump -p usr/lib/libulpbench-kernels.so")) == [
        "libc.so.6"
    ]
    declared = re.findall(r"(ulpb_\w+)\(", shell("cat usr/include/ulpbench/kernels.h"))
    exported = shell("nm -Dj --defined-only usr/lib/libulpbench-kernels.so").split()
    assert sorted(exported) == sorted(declared)
    globals_ = shell("nm -gj --defined-only usr/lib/libulpbench-kernels.a").split()
    assert all(name.startswith("ulpb_") for name in globals_)
    page = shell("MANPATH=usr/share/man man --warnings ulpb_softmax_f32 2>&1")
    assert "ULPB_ERROR_OVERLAP" in page and "warning" not in page
    source = shell("zcat usr/share/man/man3/ulpbench-kernels.3.gz")
    assert all(name in source for name in declared)


def test_library_by_cmake(shell):
    shell("""mkdir app; cat >app/CMakeLists.txt <<'END'
        cmake_minimum_required(VERSION 3.16)
        project(app C)
        find_package(ulpbench 0.1 REQUIRED)
        foreach(kind kernels kernels_static)
          add_executable(${kind} ../usr/share/doc/ulpbench/library.c)
          target_link_libraries(${kind} ulpbench::${kind})
        endforeach()\nEND
        cmake -G Ninja -S app -B app/build -DCMAKE_PREFIX_PATH=$PWD/usr && ninja -C app/build""")
    for program in ("kernels", "kernels_static"):
        assert shell(f"env -u LD_LIBRARY_PATH app/build/{program}") == EXAMPLE_OUTPUT


def test_library_is_the_widest_backend(shell, release):
    listed = release("list", "--op=rmax").results
    native = {r["backend"] for r in listed if r["execution"] == "native"}
    widest = next(name for name in ("avx512", "avx2", "sve", "neon", "scalar") if name in native)
    backend = f"$PWD/usr/lib/ulpbench/backends/{widest}.so"
    assert shell(f"cc {USER_TEST} {LIBRARY} {backend} && ./a.out huge") == f"{widest}\n"


@x86_only
def test_library_without_avx(shell):
    backend = "$PWD/usr/lib/ulpbench/backends/scalar.so"
    line = f"cc {USER_TEST} {LIBRARY} {backend} && qemu-x86_64 -cpu Nehalem ./a.out"
    assert shell(line) == "scalar\n"


@pytest.mark.parametrize(
    ("machine", "cpu", "isa", "backend"),
    [
        ("aarch64", "cortex-a72", "neon", "backends/neon.so"),
        ("aarch64", "max,pauth-impdef=on", "sve", "backends/sve.so"),
        ("riscv64", "rv64", "scalar", "tests/scalar-riscv64.so"),
        ("riscv64", "rv64,v=true,vext_spec=v1.0,vlen=256", "rvv", "backends/rvv.so"),
    ],
    ids=["neon", "sve", "riscv64_scalar", "rvv"],
)
def test_library_on_another_architecture(shell, machine, cpu, isa, backend):
    """Both forms of the library are linked, the shared one where the CPU has the wider set."""
    folder = f"{RELEASE}/lib/{machine}"
    form = "so.0" if isa in ("sve", "rvv") else "a"
    libraries = f"{folder}/libulpbench-kernels.{form} -Wl,-rpath,{folder} {RELEASE}/{backend}"
    shell(f"{machine}-linux-gnu-gcc -Iusr/include {USER_TEST} {libraries}")
    qemu = f"qemu-{machine} -U LD_LIBRARY_PATH -L /usr/{machine}-linux-gnu -cpu {cpu}"
    assert shell(f"{qemu} ./a.out") == f"{isa}\n"


def test_softmax_adds_little_to_a_static_program(shell):
    def size(body):
        source = f"#include <ulpbench/kernels.h>\nfloat x[] = {{1, 1}}; int main() {{ {body} }}"
        return int(
            shell(f"cc -static -xc - {LIBRARY} <<<'{source}' && ./a.out && stat -c %s a.out")
        )

    growth = size("return ulpb_softmax_f32(x, x, 1, 2) || x[0] != 0.5f;") - size("")
    assert 0 < growth <= 400 * 1024


def test_manual_page(shell):
    page = shell("man --warnings -l usr/share/man/man1/ulpbench.1.gz 2>&1")
    assert "--exhaustive" in page and "--threshold" in page and "warning" not in page


@pytest.mark.parametrize(
    ("words", "expected"),
    [("ve", "verify"), ("verify --exh", "--exhaustive"), ("verify --op rma", "rmax")],
)
def test_completion(shell, words, expected):
    line = f"""source usr/share/bash-completion/completions/ulpbench
        COMP_WORDS=(ulpbench {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _ulpbench ulpbench "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    assert shell(line).strip() == expected


def test_install_is_readable_and_leaves_a_folder_its_mode(tmp_path):
    (tmp_path / "bin").mkdir(mode=0o700)
    subprocess.run([ROOT / "scripts/install", tmp_path], umask=0o077, check=True)
    assert [path.name for path in tmp_path.rglob("*") if not path.stat().st_mode & 4] == ["bin"]
