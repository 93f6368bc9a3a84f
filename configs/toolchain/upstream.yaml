# What TensorFlow's own rules are built with. Bazel is the release in the tree's .bazelversion, and
# brings the JDK that it runs on. No Android SDK is needed: Bazel builds only the native libraries.

bazel_url: https://github.com/bazelbuild/bazel/releases/download/{version}/bazel-{version}-linux-{arch}

# The NDK that each release's ./configure supports. The NDKs themselves are in android.yaml.
# `flags` are for Bazel.
releases:
  "2.12":
    ndk: r21e
    flags:
      # Its flatbuffers has an error in a template that nothing uses, which clang 19 would report.
      - --cxxopt=-fdelayed-template-parsing
      - --host_cxxopt=-fdelayed-template-parsing
      # Its .bazelrc would compile the build's own tools for the board.
      - --distinct_host_configuration=true
  "2.13": {ndk: r21e}
  "2.14": {ndk: r21e}
  "2.15": {ndk: r25b}
  "2.16": {ndk: r25b}
  "2.17": {ndk: r25b}
  "2.18": {ndk: r25b}
  "2.19": {ndk: r25b}
  "2.20":
    ndk: r25b
    flags:
      # Its .bazelrc would link the extension against a library that all of TensorFlow's share.
      - --repo_env=USE_PYWRAP_RULES=

pinned:
  release: "2.14"
  tree_bazel: 6.1.0  # the pinned tree's .bazelversion
  # With `dependencies: pinned` it is this one, because conda-forge lacks that release.
  bazel:
    published_before: "2026-12-25"
    packages: [bazel=6.6.0]
