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
  oldest_processors: [cortex-a53]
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
  needs: [sse4_2]
  oldest_processors: [Nehalem]
  linux: &x86_64
    machine: x86_64
    engine_arch: amd64
    debian_arch: amd64
    conda_subdir: linux-64
    conda_triple: x86_64-conda-linux-gnu
    loader: ld-linux-x86-64.so.2
    emulator: qemu-x86_64
    features_field: flags

- system: linux
  arch: armv7l
  aliases: [armhf]
  processor: armv7
  elf_machine: EM_ARM
  triple: arm-linux-gnueabihf
  # Without the last flag, a 32-bit program cannot open a file whose inode has a large number.
  flags: [-march=armv7-a, -mthumb, -mfpu=neon, -D_FILE_OFFSET_BITS=64]
  needs: [neon]
  # The first lacks conversions of float16, and the second lacks division and fused products.
  oldest_processors: [cortex-a8, cortex-a9, cortex-a7]
  debian_root: bookworm
  linux: &arm
    machine: armv7l
    is_32_bit: true
    debian_arch: armhf
    loader: ld-linux-armhf.so.3
    emulator: qemu-arm
    features_field: Features

- system: linux
  arch: armv6l
  aliases: [armv6]
  processor: aarch32
  elf_machine: EM_ARM
  triple: arm-linux-gnueabihf
  flags: [-mcpu=arm1176jzf-s, -marm, -mfpu=vfpv2, -D_FILE_OFFSET_BITS=64]
  kernels_of: arm1176
  oldest_processors: [arm1176]
  zig_root:
    cpu: arm1176jzf_s
    headers: [any-linux-any, arm-linux-any, generic-glibc, arm-linux-gnueabihf]
    borrows_from: linux-armv7l
  linux: {<<: *arm, machine: armv6l}

- system: linux
  arch: riscv64
  processor: riscv64
  elf_machine: EM_RISCV
  triple: riscv64-linux-gnu
  flags: [-march=rv64gc]
  oldest_processors: [sifive-u54]
  debian_root: trixie
  linux:
    machine: riscv64
    debian_arch: riscv64
    loader: ld-linux-riscv64-lp64d.so.1
    emulator: qemu-riscv64
    features_field: isa

- system: musl
  arch: aarch64
  aliases: [arm64]
  processor: aarch64
  elf_machine: EM_AARCH64
  triple: aarch64-linux-musl
  flags: [-mno-outline-atomics]  # GCC's helpers for these ask glibc about the processor.
  oldest_processors: [cortex-a53]
  zig_root:
    headers: [any-linux-any, aarch64-linux-any, generic-musl, aarch64-linux-musl]
  linux: {<<: *aarch64, loader: ld-musl-aarch64.so.1}

- system: musl
  arch: x86_64
  aliases: [amd64, x86-64, x64]
  processor: x86_64
  elf_machine: EM_X86_64
  triple: x86_64-linux-musl
  needs: [sse4_2]
  oldest_processors: [Nehalem]
  zig_root:
    headers: [any-linux-any, x86-linux-any, generic-musl, x86_64-linux-musl]
  linux: {<<: *x86_64, loader: ld-musl-x86_64.so.1}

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
