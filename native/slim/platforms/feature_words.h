// Reads the words of bits in which a processor lists its features. This is both C and C++.
#ifndef TFLITE_BUILDER_PLATFORMS_FEATURE_WORDS_H_
#define TFLITE_BUILDER_PLATFORMS_FEATURE_WORDS_H_

#if defined(__x86_64__) || defined(__i386__)

#include <cpuid.h>

// These are ECX of leaf 1, and EBX and ECX of leaf 7.
typedef enum { kCpuid1, kCpuid7, kCpuid7Ecx } FeatureWord;

// Wide registers can be used only if the system saves them when it switches threads.
static inline int SystemSaves(unsigned registers) {
  unsigned eax, ebx, ecx, edx;
  __cpuid(1, eax, ebx, ecx, edx);
  if (!(ecx & bit_OSXSAVE)) return 0;
  __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  return (eax & registers) == registers;
}

static inline int SystemSavesAvx(void) { return SystemSaves(0x06); }
static inline int SystemSavesAvx512(void) { return SystemSaves(0xe6); }

static inline unsigned long ReadFeatureWord(FeatureWord word) {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (word == kCpuid1) {
    __cpuid(1, eax, ebx, ecx, edx);
    return SystemSavesAvx() ? ecx : ecx & ~(bit_AVX | bit_F16C | bit_FMA);
  }
  if (SystemSavesAvx()) __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
  return word == kCpuid7 ? ebx : ecx;
}

#else

#include <sys/auxv.h>

typedef enum { kHwcap = AT_HWCAP, kHwcap2 = AT_HWCAP2 } FeatureWord;

static inline unsigned long ReadFeatureWord(FeatureWord word) { return getauxval(word); }

#endif

#endif  // TFLITE_BUILDER_PLATFORMS_FEATURE_WORDS_H_
