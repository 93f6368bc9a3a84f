# The processors and boards that `runtime.cpu` can name, for each machine.
# builder/toolchain/cpus.py says what each key means. A feature has its name in /proc/cpuinfo.

machines:
  aarch64:
    features:
      asimd:
        meaning: NEON
        word: hwcap
        bit: 1
        xnnpack: [arm_vfpv3, arm_neon, arm_neon_fp16, arm_neon_fma, arm_neon_v8]
      fphp: {meaning: float16 arithmetic, word: hwcap, bit: 9, xnnpack: [arm_fp16_arith]}
      asimdhp: {meaning: float16 vectors, word: hwcap, bit: 10, xnnpack: [arm_neon_fp16_arith]}
      asimddp: {meaning: dot products, word: hwcap, bit: 20, xnnpack: [arm_neon_dot], loops: kArmDot}
      i8mm: {meaning: products of int8 matrices, word: hwcap2, bit: 13, xnnpack: [arm_neon_i8mm]}
    cpus:
      cortex-a35: {needs: &v8 [asimd], reported_as: "0xd04"}
      cortex-a53: {needs: *v8, reported_as: "0xd03"}
      cortex-a55: {needs: &v8_2 [asimd, fphp, asimdhp, asimddp], reported_as: "0xd05"}
      cortex-a57: {needs: *v8, reported_as: "0xd07"}
      cortex-a72: {needs: *v8, reported_as: "0xd08"}
      cortex-a73: {needs: *v8, reported_as: "0xd09", qemu: cortex-a72}
      cortex-a75: {needs: *v8_2, reported_as: "0xd0a", qemu: cortex-a76}
      cortex-a76: {needs: *v8_2, reported_as: "0xd0b"}
      cortex-a78: {needs: *v8_2, reported_as: "0xd41", qemu: cortex-a76}
      neoverse-n1: {needs: *v8_2, reported_as: "0xd0c"}
      neoverse-n2: {needs: &v8_6 [asimd, fphp, asimdhp, asimddp, i8mm], reported_as: "0xd49"}
      neoverse-v1: {needs: *v8_6, reported_as: "0xd40"}

  armv7l:
    features:
      neon: {meaning: NEON, word: hwcap, bit: 12, xnnpack: [arm_v6, arm_vfpv2, arm_vfpv3, arm_neon]}
      vfpv4: {meaning: fused products, word: hwcap, bit: 16, xnnpack: [arm_neon_fp16, arm_neon_fma]}
      # Linux has no flag for ARMv8 itself, and each of these ARMv8 cores has CRC32.
      crc32: {meaning: ARMv8, word: hwcap2, bit: 4, xnnpack: [arm_neon_v8]}
      asimddp: {meaning: dot products, word: hwcap, bit: 24, xnnpack: [arm_neon_dot]}
    cpus:
      cortex-a7: {needs: [neon, vfpv4], reported_as: "0xc07"}
      cortex-a8: {needs: [neon], reported_as: "0xc08"}
      cortex-a9: {needs: [neon], reported_as: "0xc09"}
      cortex-a15: {needs: [neon, vfpv4], reported_as: "0xc0f"}
      # qemu has no model of a 64-bit core that runs 32-bit programs.
      cortex-a53: {needs: [neon, vfpv4, crc32], reported_as: "0xd03", qemu: max}
      cortex-a72: {needs: [neon, vfpv4, crc32], reported_as: "0xd08", qemu: max}
      cortex-a76: {needs: [neon, vfpv4, crc32, asimddp], reported_as: "0xd0b", qemu: max}

  armv6l:
    features:
      vfp: {meaning: a floating-point unit, word: hwcap, bit: 6, xnnpack: [arm_v6, arm_vfpv2]}
    cpus:
      arm1176: {needs: [vfp], reported_as: "0xb76", cpuinfo: arm11}

  x86_64:
    features:
      sse4_2: {meaning: SSE4.2, word: cpuid1, bit: 20, xnnpack: [x86_ssse3, x86_sse4_1]}
      avx: {meaning: AVX, word: cpuid1, bit: 28, xnnpack: [x86_avx]}
      f16c: {meaning: conversions of float16, word: cpuid1, bit: 29, xnnpack: [x86_f16c]}
      fma: {meaning: fused products, word: cpuid1, bit: 12, xnnpack: [x86_fma3]}
      avx2: {meaning: AVX2, word: cpuid7, bit: 5, xnnpack: [x86_avx2], loops: kAvx2}
    cpus:
      nehalem: {needs: [sse4_2], qemu: Nehalem}
      haswell: {needs: [sse4_2, avx, f16c, fma, avx2], qemu: Haswell}

  riscv64:
    features:
      v: {meaning: vectors, word: hwcap, bit: 21, xnnpack: [riscv_vector]}
    cpus:
      sifive-u74: {needs: [], reported_as: "sifive,u74-mc", qemu: sifive-u54}
      spacemit-x60: {needs: [v], reported_as: "spacemit,x60", qemu: "rv64,v=true,vlen=256"}

# A board with two kinds of core is tuned for the faster one. Both have the same features.
boards:
  raspberry-pi-zero: arm1176
  raspberry-pi-zero-2: cortex-a53
  raspberry-pi-1: arm1176
  raspberry-pi-2: cortex-a7
  raspberry-pi-3: cortex-a53
  raspberry-pi-4: cortex-a72
  raspberry-pi-5: cortex-a76
  beaglebone-black: cortex-a8
  beaglebone-ai-64: cortex-a72
  ti-am335x: cortex-a8
  ti-am62x: cortex-a53
  ti-am62a: cortex-a53
  ti-am68a: cortex-a72
  nxp-imx6q: cortex-a9
  nxp-imx6ull: cortex-a7
  nxp-imx8m: cortex-a53
  nxp-imx93: cortex-a55
  stm32mp1: cortex-a7
  stm32mp2: cortex-a35
  rockchip-rk3399: cortex-a72
  rockchip-rk3568: cortex-a55
  rockchip-rk3588: cortex-a76
  jetson-nano: cortex-a57
  jetson-orin: cortex-a78
  visionfive-2: sifive-u74
  banana-pi-f3: spacemit-x60
