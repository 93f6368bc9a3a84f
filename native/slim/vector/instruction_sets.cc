#include "vector/instruction_sets.h"

#if !defined(FIXED_INSTRUCTION_SET)

#include "platforms/feature_words.h"

namespace tflite_builder::vector {
namespace {

[[maybe_unused]] bool HasAll(FeatureWord word, unsigned long bits) {
  return (ReadFeatureWord(word) & bits) == bits;
}

InstructionSet AskProcessor() {
#if defined(__x86_64__)
  if (!HasAll(kCpuid7, bit_AVX2) || !HasAll(kCpuid1, bit_FMA)) return kBaseline;
  const bool has_avx512 = HasAll(kCpuid7, bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
                          HasAll(kCpuid7Ecx, bit_AVX512VNNI) && SystemSavesAvx512();
  return has_avx512 ? kAvx512 : kAvx2;
#elif defined(__aarch64__)
  // This is Linux's HWCAP_ASIMDDP, which the oldest headers that we build against lack.
  constexpr unsigned long kHasDotProduct = 1 << 20;
  return HasAll(kHwcap, kHasDotProduct) ? kArmDot : kBaseline;
#else
  return kBaseline;
#endif
}

}  // namespace

InstructionSet BestInstructionSet() {
  static const InstructionSet best = AskProcessor();
  return best;
}

}  // namespace tflite_builder::vector

#endif  // !defined(FIXED_INSTRUCTION_SET)
