"""Compiles TensorFlow Lite's Java classes, the same for Android and for Linux JVMs."""

_JDK = "/opt/bazel/lib/jvm/bin/"

def java_classes(name, srcs, classpath = None):
    """Makes `name`.jar. With no `classpath`, `srcs` are the runtime's own, and get our loader."""
    loader = [] if classpath else ["@slim//java:NativeLibrary.java"]
    native.filegroup(name = name + "-srcs", srcs = srcs + loader)
    native.genrule(
        name = name,
        srcs = [name + "-srcs", "@image//:bazel/lib/jvm/release", "@slim//java:annotations"] + ([classpath] if classpath else []),
        outs = [name + ".jar"],
        cmd = " && ".join([
            "work=$$(mktemp -d)",
            "mkdir $$work/classes",
            "cp $(locations %s-srcs) $(locations @slim//java:annotations) $$work" % name,
            "true" if classpath else "sed -i 's/System.loadLibrary(/NativeLibrary.load(/' $$work/TensorFlowLite.java",
            " ".join([
                _JDK + "javac -J-Xmx128m -J-XX:+UseSerialGC -encoding UTF-8 -nowarn -Xlint:none --release 8",
                # Since JDK 21, javac writes nameless parameters without this, and they crash older D8 and R8.
                "-parameters",
                "-cp $(location %s)" % classpath if classpath else "",
                "-d $$work/classes $$work/*.java",
            ]),
            _JDK + "jar -J-Xmx64m --create --no-manifest --date=2000-01-01T00:00:00Z --file=$@ -C $$work/classes org/tensorflow",
        ]),
    )
