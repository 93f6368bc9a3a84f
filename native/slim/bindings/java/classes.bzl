"""Compiles TensorFlow Lite's Java classes, the same for Android and for Linux JVMs.

The upstream workspace loads this file too, with whichever Bazel its tree asks for.
"""

load("//rules:edited_source.bzl", "edited_source")

_JDK = "/opt/bazel/lib/jvm/bin/"

# This file is an input so that a different JDK gives a different cache key.
_JDK_IDENTITY = "@image//:bazel/lib/jvm/release"

_ANNOTATIONS = "@slim//bindings/java:annotations"

_JAVAC = [
    _JDK + "javac -J-Xmx128m -J-XX:+UseSerialGC -encoding UTF-8 -nowarn -Xlint:none --release 8",
    # Since JDK 21, javac writes nameless parameters without this, and they crash older D8 and R8.
    "-parameters",
]

# The fixed date makes the jar the same in every build.
_JAR = _JDK + "jar -J-Xmx64m --create --no-manifest --date=2000-01-01T00:00:00Z"

def runtime_classes(name, loading_class, other_classes):
    """Makes `name`.jar of the runtime's classes, which load the JNI library through NativeLibrary.

    Args:
      name: the jar's name, without its suffix.
      loading_class: the tree's TensorFlowLite.java, which loads the library.
      other_classes: the rest of the runtime's Java sources.
    """
    edited_source(
        name = name + "-loading",
        src = loading_class,
        patches = ["@slim//patches:tensorflow/java_load_from_jar.patch"],
    )
    _jar(name, other_classes + [name + "-loading", "@slim//bindings/java:NativeLibrary.java"], classpath = [])

def delegate_classes(name, srcs, runtime):
    """Makes `name`.jar of a delegate's classes. `runtime` is a target of `runtime_classes`."""
    _jar(name, srcs, classpath = [runtime])

def _jar(name, srcs, classpath):
    native.filegroup(name = name + "-srcs", srcs = srcs)
    classpath_flags = ["-cp $(location %s)" % jar for jar in classpath]
    native.genrule(
        name = name,
        srcs = [name + "-srcs", _JDK_IDENTITY, _ANNOTATIONS] + classpath,
        outs = [name + ".jar"],
        cmd = " && ".join([
            "work=$$(mktemp -d)",
            "mkdir $$work/classes",
            "cp $(locations %s-srcs) $(locations %s) $$work" % (name, _ANNOTATIONS),
            " ".join(_JAVAC + classpath_flags + ["-d $$work/classes $$work/*.java"]),
            # Our stand-ins for the annotations lie outside org/tensorflow, so they do not ship.
            _JAR + " --file=$@ -C $$work/classes org/tensorflow",
        ]),
    )
