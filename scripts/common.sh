# shellcheck shell=bash
# Installing and building, for the other scripts. Sets $root to the checkout, and $version.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034
version=$(sed -n 's/^#define ULPBENCH_VERSION "\(.*\)"$/\1/p' "$root/harness/version.h")

build_packages=(
  clang-19 g++ generate-ninja lld-19 ninja-build pkg-config python3
  libbenchmark-dev libcpuinfo-dev libelf-dev libglib2.0-dev libjansson-dev libmpfr-dev
  librandom123-dev libpthreadpool-dev libzip-dev
  bochs bochs-term qemu-user g++-riscv64-linux-gnu libc6-dev-riscv64-cross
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

install_packages() {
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
  [ ${#missing[@]} = 0 ] && return
  echo "Installing ${missing[*]}" >&2
  if ! { as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qqy --no-install-recommends "${missing[@]}"; } >&2; then
    echo "Cannot install these Debian packages; install them and try again: ${missing[*]}" >&2
    exit 2
  fi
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
  [[ $plan = *"no work to do"* ]] || ninja -C "$folder" "$@" >&2 || exit 2
}
