# The platforms that artifacts are built for, one row each. The recipe, Bazel, the toolchain image
# and the proofs all read this table. builder/toolchain/platforms.py says what each key means, and
# docs/adding-a-platform.md adds a row.

- system: linux
  arch: aarch64
  aliases: [arm64]
  processor: aarch64
  elf_machine: EM_AARCH64
  triple: aarch64-linux-gnu
  upstream_cpu: aarch64
  linux: &aarch64
    machine: aarch64
    engine_arch: arm64
    debian_arch: arm64
    conda_subdir: linux-aarch64
    conda_triple: aarch64-conda-linux-gnu
    loader: ld-linux-aarch64.so.1
    emulator: qemu-aarch64
    # This reserves an address space. Without one, the heap lies among qemu's own mappings and can
    # grow only now and then, which sometimes aborts glibc 2.28's malloc.
    emulator_options: [-R, 128G]
    features_field: Features

- system: linux
  arch: x86_64
  aliases: [amd64, x86-64, x64]
  processor: x86_64
  elf_machine: EM_X86_64
  triple: x86_64-linux-gnu
  upstream_cpu: k8
  linux: &x86_64
    machine: x86_64
    engine_arch: amd64
    debian_arch: amd64
    conda_subdir: linux-64
    conda_triple: x86_64-conda-linux-gnu
    loader: ld-linux-x86-64.so.2
    emulator: qemu-x86_64
    features_field: flags

- system: android
  arch: arm64-v8a
  aliases: [arm64, aarch64]
  processor: aarch64
  elf_machine: EM_AARCH64
  triple: aarch64-linux-android
  upstream_cpu: arm64-v8a
  upstream_config: android_arm64

- system: android
  arch: armeabi-v7a
  aliases: [armv7, armv7a]
  processor: armv7
  elf_machine: EM_ARM
  triple: armv7a-linux-androideabi
  flags: [-mthumb, -mfpu=neon]
  upstream_cpu: armeabi-v7a
  upstream_config: android_arm

- system: android
  arch: x86_64
  aliases: [amd64, x86-64, x64]
  processor: x86_64
  elf_machine: EM_X86_64
  triple: x86_64-linux-android
  upstream_cpu: x86_64
  upstream_config: android_x86_64

- system: android
  arch: x86
  aliases: [i686]
  processor: x86_32
  elf_machine: EM_386
  triple: i686-linux-android
  flags: [-mstackrealign]  # Before Android 7, the stack is not aligned for SSE.
  upstream_cpu: x86
  upstream_config: android_x86
