# The C libraries, C++ libraries and Pythons of the platforms that conda-forge does not serve.
# builder/toolchain/roots/ makes parts of these. None is fetched until a recipe asks for it.

# As in pins.yaml, Debian's revision of each package is left open.
debian:
  bookworm:
    glibc: "2.36"
    gcc: 12.2.0
    python: "3.11"
    numpy: 1.24.2
    to_compile:
      libc6: "2.36-*"
      libc6-dev: "2.36-*"
      linux-libc-dev: "6.1.*"
      libgcc-s1: "12.2.0-*"
      libgcc-12-dev: "12.2.0-*"
      libstdc++6: "12.2.0-*"
      libstdc++-12-dev: "12.2.0-*"
    for_python:
      python3.11-minimal: "3.11.2-*"
      libpython3.11-minimal: "3.11.2-*"
      libpython3.11-stdlib: "3.11.2-*"
      python3-numpy: "1:1.24.2-*"
      libblas3: "3.11.0-*"
      liblapack3: "3.11.0-*"
      libgfortran5: "12.2.0-*"
      libexpat1: "2.5.0-*"
      libffi8: "3.4.4-*"
      zlib1g: "1:1.2.13*"
  trixie:
    glibc: "2.41"
    gcc: 14.2.0
    python: "3.13"
    numpy: 2.2.4
    to_compile:
      libc6: "2.41-*"
      libc6-dev: "2.41-*"
      linux-libc-dev: "6.12.*"
      libgcc-s1: "14.2.0-*"
      libgcc-14-dev: "14.2.0-*"
      libstdc++6: "14.2.0-*"
      libstdc++-14-dev: "14.2.0-*"
    for_python:
      python3.13-minimal: "3.13.5-*"
      libpython3.13-minimal: "3.13.5-*"
      libpython3.13-stdlib: "3.13.5-*"
      python3-numpy: "1:2.2.4*"
      libblas3: "3.12.1-*"
      liblapack3: "3.12.1-*"
      libgfortran5: "14.2.0-*"
      libatomic1: "14.2.0-*"
      libexpat1: "2.*"
      libffi8: "3.4.8-*"
      zlib1g: "1:1.3.*"

# Zig's own package on PyPI has the sources of libc++, and headers and link stubs for musl and for
# any glibc. Its compiler builds those libraries, and nothing else.
zig:
  version: 0.14.1
  glibc: "2.28"

musl:
  version: 1.2.5
  file: m/musl/musl_1.2.5.orig.tar.gz
  sha256: a9a118bbe84d8764da0ea0d28b3ab3fae8477fc7e4085d90102b8596fc7c75e4

# None of our sources has a Python for musl, so one is built. That takes a Python of the same
# series, which is the image's own.
musl_python:
  series: "3.13"
  numpy: 2.4.6
  source:
    version: 3.13.5
    file: p/python3.13/python3.13_3.13.5.orig.tar.xz
    sha256: 93e583f243454e6e9e4588ca2c2662206ad961659863277afcdb96801647d640
  to_compile:
    musl: "1.2.5-*"
    musl-dev: "1.2.5-*"
    libgcc-14-dev: "14.2.0-*"
    libffi-dev: "3.4.8-*"

make: "4.4.1-*"
