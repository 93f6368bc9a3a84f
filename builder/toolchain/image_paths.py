"""Where things are inside our images. The parts and the files in dockerfiles/ put them there."""

RECEIPTS = "/opt/parts"  # Each part lists here the files that it was made from.

SOURCES = "/opt/sources"
SOURCE_ARCHIVES = f"{SOURCES}/archives"
TENSORFLOW_TREE = f"{SOURCES}/tensorflow"

BAZEL = "/opt/bazel"
JDK_PROGRAMS = f"{BAZEL}/lib/jvm/bin"

TARGETS = "/opt/targets"
SYSROOTS = f"{TARGETS}/sysroots"
ROOTS = "/opt/roots"  # Each platform that conda-forge does not serve has a folder here.
MATH_LIBRARIES = "/opt/math"  # Each platform that has had a static library built has one here.
# These two are in a container's scratch volume, and never become part of an image.
OWN_SYSROOTS = "/work/sysroots"
BUILDING = "/work/building"
# Each machine other than the engine's has a folder here, named as Debian names the architecture.
# It holds Debian's C library and JVM.
FOREIGN_DEBIAN = "/opt/foreign-jvm"

STABLE_ABI_HEADERS = "/opt/python-headers"
PYPI_HEADERS = "/opt/pypi/headers"
REFERENCE_RUNTIME = "/opt/pypi/reference"

# The Android image adds this.
NDK = "/opt/ndk"

# TensorFlow's own rules need the first two with pinned dependencies, and otherwise the third.
PINNED_BAZEL = "/opt/pinned-bazel"
WHOLE_SOURCES = "/opt/whole"
UPSTREAM_TOOLS = "/opt/upstream"

# The TensorFlow image has nothing but this folder of Python packages.
TENSORFLOW_PACKAGES = "/opt/tensorflow"
