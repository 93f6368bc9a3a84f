#!/bin/sh
# Makes sure that this machine has what `make` needs. As root on Debian or Ubuntu it installs what
# is missing; anywhere else it prints the line to run.
#
#   provision.sh python    Python with venv
#   provision.sh engine    a container engine, and a way to get a base image
#   provision.sh e2e       what the end-to-end tests use on the host
#   provision.sh boards    what tests/boards/ uses on the host
#   provision.sh vm        what makes and runs the virtual machine of tests/vm/
set -eu

has() { command -v "$1" > /dev/null 2>&1; }
python=${PYTHON:-python3}
needed='' useful=''

case $1 in
  python)
    if ! "$python" -c 'import ensurepip, venv' 2> /dev/null; then
      needed='python3 python3-venv'
    elif ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
      echo "$python is too old. Run make with PYTHON=python3.10 or later." >&2
      exit 3
    fi
    ;;
  engine)
    if [ -z "${DOCKER_HOST:-}" ] && ! docker info > /dev/null 2>&1 && ! has podman; then
      needed='podman runc'
    fi
    # Only used when no container registry answers.
    has mmdebstrap || useful='mmdebstrap debian-archive-keyring'
    ;;
  e2e)
    for program in c++:g++ cmake:cmake pkg-config:pkgconf git:git ssh:openssh-client \
      /usr/sbin/sshd:openssh-server docker-registry:docker-registry \
      mvn:maven javac:default-jdk-headless \
      aarch64-linux-gnu-g++:g++-aarch64-linux-gnu qemu-aarch64:qemu-user; do
      has "${program%:*}" || needed="$needed ${program#*:}"
    done
    # With Debian's copy of this plugin, Maven needs no network.
    [ -d /usr/share/maven-repo/org/apache/maven/plugins/maven-compiler-plugin ] ||
      needed="$needed libmaven-compiler-plugin-java junit5"
    ;;
  boards)
    for program in arm-linux-gnueabihf-g++:g++-arm-linux-gnueabihf qemu-arm:qemu-user \
      mmdebstrap:mmdebstrap; do
      has "${program%:*}" || needed="$needed ${program#*:}"
    done
    ;;
  vm)
    for program in qemu-system-x86_64:qemu-system-x86 mmdebstrap:mmdebstrap mkfs.ext4:e2fsprogs; do
      has "${program%:*}" || needed="$needed ${program#*:}"
    done
    ;;
esac

[ -n "$needed$useful" ] || exit 0
if [ "$(id -u)" = 0 ] && has apt-get; then
  # One unreachable third-party repository should not stop the rest.
  apt-get update -qq || true
  # shellcheck disable=SC2086
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $needed $useful
elif [ -n "$needed" ]; then
  echo "Some packages are missing. On Debian or Ubuntu, run this and try again:" >&2
  echo "  sudo apt-get install $needed $useful" >&2
  exit 3
fi
