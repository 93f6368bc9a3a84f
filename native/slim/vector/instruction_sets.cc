#include "vector/instruction_sets.h"

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace tflite_builder::vector {
namespace {

InstructionSet AskProcessor() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return kBaseline;
  const bool has_avx512 = __builtin_cpu_supports("avx512vnni") &&
                          __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? kAvx512 : kAvx2;
#elif defined(__aarch64__)
  // This is Linux's HWCAP_ASIMDDP, which the oldest headers that we build against lack.
  constexpr unsigned long kHasDotProduct = 1 << 20;
  return getauxval(AT_HWCAP) & kHasDotProduct ? kArmDot : kBaseline;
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
