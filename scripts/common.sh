# shellcheck shell=bash
# Installing and building, for the other scripts. Sets $root to the checkout, and $version.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034
version=$(sed -n 's/^#define ULPBENCH_VERSION "\(.*\)"$/\1/p' "$root/harness/version.h")

# Enough for this machine alone; the rest are for the emulated targets.
native_packages=(
  clang-19 g++ generate-ninja lld-19 ninja-build pkg-config python3
  libbenchmark-dev libcpuinfo-dev libelf-dev libglib2.0-dev libjansson-dev libmpfr-dev
  librandom123-dev libpthreadpool-dev libzip-dev
)
build_packages=(
  "${native_packages[@]}"
  bochs bochs-term llvm-19 qemu-user g++-riscv64-linux-gnu libc6-dev-riscv64-cross
)
# The C and C++ libraries of the architecture that this machine is not.
case $(uname -m) in
x86_64) build_packages+=(g++-aarch64-linux-gnu libc6-dev-arm64-cross) ;;
aarch64) build_packages+=(g++-x86-64-linux-gnu libc6-dev-amd64-cross) ;;
*)
  echo "ulpbench builds on x86-64 and AArch64, not on $(uname -m)" >&2
  exit 2
  ;;
esac

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints those that are not installed. Away from Debian, it can only tell if the tools are there.
missing_packages() {
  if ! command -v dpkg-query >/dev/null; then
    command -v gn >/dev/null && command -v clang-19 >/dev/null && return
    echo "This is not Debian, so install the equivalents of: $*" >&2
    exit 2
  fi
  local package installed missing=()
  installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
  done
  echo "${missing[*]}"
}

install_packages() {
  local names missing
  names=$(missing_packages "$@") || exit 2
  [ -n "$names" ] || return 0
  read -ra missing <<<"$names"
  echo "Installing ${missing[*]}" >&2
  if ! { as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qqy --no-install-recommends "${missing[@]}"; } >&2; then
    echo "Cannot install these Debian packages; install them and try again: ${missing[*]}" >&2
    exit 2
  fi
}

venv=$root/out/venv
install_python_packages() {
  local wanted=$root/scripts/requirements.txt
  ! cmp -s "$wanted" "$venv/requirements.txt" || return 0
  /usr/bin/python3 -m venv "$venv"
  if ! "$venv/bin/pip" install -q -r "$wanted" >&2; then
    echo "Cannot install these from PyPI: $(xargs <"$wanted")" >&2
    exit 2
  fi
  cp "$wanted" "$venv"
}

# Spares a compiler most of its page faults, which are a tenth of its time on a virtual machine.
on_huge_pages() {
  GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"
}

# build FOLDER GN_ARGUMENTS [TARGET...] builds in out/FOLDER, and writes only to stderr.
build() {
  local folder=$root/out/$1 arguments=(--args="$2") plan
  shift 2
  # Generating again also mends Ninja files that were deleted or left half written.
  if ! plan=$(ninja -C "$folder" -n "$@" 2>/dev/null); then
    [ ! -f "$folder/args.gn" ] || arguments=()
    gn gen -q --root="$root" "${arguments[@]}" "$folder" >&2 || exit 2
  fi
  [[ $plan = *"no work to do"* ]] || on_huge_pages ninja -C "$folder" "$@" >&2 || exit 2
}
