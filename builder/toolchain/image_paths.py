"""Where things are inside our images. The files in dockerfiles/ put them there."""

SOURCES = "/opt/sources"
SOURCE_ARCHIVES = f"{SOURCES}/archives"
TENSORFLOW_TREE = f"{SOURCES}/tensorflow"

BAZEL = "/opt/bazel"
JDK_PROGRAMS = f"{BAZEL}/lib/jvm/bin"

TARGETS = "/opt/targets"
SYSROOTS = f"{TARGETS}/sysroots"
# Each machine other than the engine's has a folder here, named as Debian names the architecture.
# It holds Debian's C library and JVM.
FOREIGN_DEBIAN = "/opt/foreign-jvm"

PYPI_HEADERS = "/opt/pypi/headers"
REFERENCE_RUNTIME = "/opt/pypi/reference"

# The Android image adds this.
NDK = "/opt/ndk"

# The images for TensorFlow's own rules add these.
UPSTREAM_BAZEL = "/opt/upstream-bazel"
UPSTREAM_TOOLS = "/opt/upstream"

# The TensorFlow image has nothing but this folder of Python packages.
TENSORFLOW_PACKAGES = "/opt/tensorflow"
