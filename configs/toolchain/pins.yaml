# Everything that goes into the toolchain image. builder/toolchain/parts.py makes its parts of these.

base:
  image: debian:13.1-slim
  suite: trixie  # This release is bootstrapped when no registry answers.
  # apt installs these. The libraries are those that LLVM needs.
  packages: [python3, python3-pip, bzip2, xz-utils, zstd, patch, libedit2, libxml2, libz3-4]

# Debian's revision is left open: its mirrors drop a revision as soon as a fix replaces it.
debian:
  llvm: "1:19.1.7-*"
  qemu: "1:10.0.*"

# These run code under qemu that needs a newer C library than the sysroot's, as the JVM does.
foreign_libraries:
  libc6: "2.41-*"
  libgcc-s1: "14.2.0-*"
  libstdc++6: "14.2.0-*"
  zlib1g: "1:1.3.*"

foreign_jvm:
  openjdk-21-jre-headless: "21.0.*"

conda_solver: py-rattler==0.30.0

bazel:
  # Packages published later are invisible to the solver, which fixes indirect dependencies too.
  published_before: "2026-12-25"
  packages: [bazel=7.7.1, openjdk=21.0.10]

targets:
  published_before: "2026-12-25"
  glibc: "2.28"
  gcc: 14.3.0
  pythons:
    "3.10": {version: 3.10.20, numpy: [1.26.4, 2.2.6]}
    "3.11": {version: 3.11.15, numpy: [1.26.4, 2.4.6]}
    "3.12": {version: 3.12.13, numpy: [1.26.4, 2.4.6]}
    "3.13": {version: 3.13.15, numpy: [2.4.6]}  # NumPy 1 has no release for it.
    "3.14": {version: 3.14.4, numpy: [2.4.6]}

pypi:
  headers: {pybind11: 2.13.6}  # Only TensorFlow's own rules use these.
  reference:
    ai-edge-litert: 2.4.1
    backports.strenum: 1.2.8
    flatbuffers: 25.12.19
    ml-dtypes: 0.7.0
    numpy: 2.4.6
    typing-extensions: 4.16.0

# Reports set artifacts beside these bytes, which are those of the reference's wheels for Python 3.11.
stock_sizes:
  linux-aarch64: {wheel: 16582530, packed_c_library: 2650512}
  linux-x86_64: {wheel: 21121666, packed_c_library: 3477958}

sources:
  # When a mirror no longer has a file, it comes from Debian's snapshot archive as of this time.
  snapshot: 20261030T080801Z
  # `file` is a path in Debian's pool; `keep` limits what is unpacked; `strip` counts leading folders.
  # A BUILD file is unpacked only if `keep` names it.
  packages:
    tensorflow:
      version: 2.14.1
      file: t/tensorflow/tensorflow_2.14.1+dfsg.orig.tar.xz
      sha256: 9dfff0627def4e999f66a80d0fb57fd0651d12d525dcd67d6c24f1e9bca72b93
      keep: [LICENSE, tensorflow/lite, tensorflow/core/public, tensorflow/core/kernels/eigen_*,
             tensorflow/tsl/framework, tensorflow/tsl/lib/random, tensorflow/python/lib/core,
             third_party/eigen3, third_party/fft2d]
      licence: {id: Apache-2.0, file: LICENSE}
    xnnpack:
      version: 0.0~git20241108.4ea82e5
      file: x/xnnpack/xnnpack_0.0~git20241108.4ea82e5.orig.tar.xz
      sha256: 90bde2caef0f880f627bab0dc805a86c4b8070cd98e3243db3046ab3f3be1a99
      strip: 0
      keep: [LICENSE, build_srcs.bzl, gen, gen/BUILD, include, src]
      licence: {id: BSD-3-Clause, file: LICENSE}
    abseil:
      version: "20240722.0"
      file: a/abseil/abseil_20240722.0.orig.tar.gz
      sha256: df6d1f5ef540725f3851201176a60486aab332410788465c9877910bb471c34a
      keep: [LICENSE, absl]
      licence: {id: Apache-2.0, file: LICENSE}
    cpuinfo:
      version: 0.0~git20250905.877328f
      file: c/cpuinfo/cpuinfo_0.0~git20250905.877328f.orig.tar.xz
      sha256: 557ca404a3836b9f335a3a06b65ff9fe9dbaaefab7fb5c0185f53d9f33615a10
      keep: [LICENSE, include, src]
      licence: {id: BSD-2-Clause, file: LICENSE}
    pthreadpool:
      version: 0.0~git20240616.560c60d
      file: p/pthreadpool/pthreadpool_0.0~git20240616.560c60d.orig.tar.xz
      sha256: 4cc3cbd933b28131d2a34edc54f76af9fb41bc490af5eae1a5bd3cd07ea90708
      keep: [LICENSE, include, src]
      licence: {id: BSD-2-Clause, file: LICENSE}
    flatbuffers:
      version: 23.5.26
      file: f/flatbuffers/flatbuffers_23.5.26+dfsg.orig.tar.xz
      sha256: 0d309fd2c47bbbebd450e68d1419c336d53d1b8f5ce47e1f1f7f28f452fc6f3b
      keep: [LICENSE, include, src]
      licence: {id: Apache-2.0, file: LICENSE}
    farmhash:
      version: 0~git20190513.0d859a8
      file: f/farmhash/farmhash_0~git20190513.0d859a8.orig.tar.xz
      sha256: e2fc97337d22a598d1b35697c20a9a9c638abccff2793e2cab12d01eec5bc496
      keep: [COPYING, src]
      licence: {id: MIT, file: COPYING}
    gemmlowp:
      version: 0.0~git20211220.e844ffd
      file: g/gemmlowp/gemmlowp_0.0~git20211220.e844ffd.orig.tar.xz
      sha256: b43ad962deaa41ba6727888a48ecf4dad181a70fcdd82505d9dbdcc8388a98e7
      keep: [LICENSE, fixedpoint, internal, profiling, public]
      licence: {id: Apache-2.0, file: LICENSE}
    eigen:
      version: 3.4.0
      file: e/eigen3/eigen3_3.4.0.orig.tar.bz2
      sha256: b4c198460eba6f28d34894e3a5710998818515104d6e74e5cc331ce31e46e626
      keep: [COPYING.MPL2, Eigen, unsupported/Eigen]
      licence: {id: MPL-2.0, file: COPYING.MPL2}
    fp16:
      version: 0.0~git20200514.4dfe081
      file: f/fp16/fp16_0.0~git20200514.4dfe081.orig.tar.xz
      sha256: 7d7782b37b74136e0e12593a2a93ccbe7db831f4374cc408e44623d9b708b54e
      keep: [LICENSE, include]
      licence: {id: MIT, file: LICENSE}
    fxdiv:
      version: 0.0~git20200417.b408327
      file: f/fxdiv/fxdiv_0.0~git20200417.b408327.orig.tar.xz
      sha256: 7953482badaf4cb34026c3487c257b8e4ab2df061c019bd6fabbbc12ad52c44b
      keep: [LICENSE, include]
      licence: {id: MIT, file: LICENSE}
    neon2sse:
      version: 0.0.0~git20220912.a15b489
      file: n/neon-2-sse/neon-2-sse_0.0.0~git20220912.a15b489.orig.tar.xz
      sha256: 3cfdcb2c40793a3194f9497062f64575e99783dfe15c23451c248946145695ee
      keep: [LICENSE, NEON_2_SSE.h]
      licence: {id: BSD-2-Clause, file: LICENSE}
    fft2d:
      version: "1.0"
      file: o/oourafft/oourafft_1.0.orig.tar.gz
      sha256: 5f4dabc2ae21e1f537425d58a49cdca1c49ea11db0d6271e2a4b27e9697548eb
      keep: [readme2d.txt, alloc.*, fftsg.c, fftsg2d.c]
      licence: {id: LicenseRef-Ooura, file: readme2d.txt}
    # Only the upstream workspace links ruy, for `dependencies: pinned`. It finds it as ruy-MACHINE.
    ruy-aarch64:
      version: 0.0.0~git20230215.21a85fe
      file: r/ruy/libruy-dev_0.0.0~git20230215.21a85fe-2_arm64.deb
      sha256: d66edb92b182fbba4adc29d108c0a3d4c27849459b46d444d330b2b5b4d4170b
      licence: {id: Apache-2.0, file: share/doc/libruy-dev/copyright}
    ruy-x86_64:
      version: 0.0.0~git20230215.21a85fe
      file: r/ruy/libruy-dev_0.0.0~git20230215.21a85fe-2_amd64.deb
      sha256: 8ae5a08f2ae32d497dbd3dce143505da62e1d4ea667e9358cf7ddfd95868c6b8
      licence: {id: Apache-2.0, file: share/doc/libruy-dev/copyright}
    skylib:  # Bazel's built-in rules load it. Nothing of it is shipped.
      version: 1.0.3
      file: b/bazel-skylib/bazel-skylib_1.0.3-2_all.deb
      sha256: b7662103ceb16fedb2e348c0d6f18045eba656e3fe1e462ebcfd25efd2548db0
