// Each file in vector/loops/ is compiled once for every instruction set of its processor family.
// It defines its functions as templates on the set, and FOR_THIS_PROCESSOR picks one at run time.
#ifndef TFLITE_BUILDER_VECTOR_INSTRUCTION_SETS_H_
#define TFLITE_BUILDER_VECTOR_INSTRUCTION_SETS_H_

namespace tflite_builder::vector {

enum InstructionSet {
  kBaseline,  // This is NEON on Arm, and SSE on x86.
  kAvx2,      // This includes FMA and F16C.
  kAvx512,    // This includes VNNI.
  kArmDot,    // Only products of integers are compiled for this one.
};

#if defined(FIXED_INSTRUCTION_SET)
// The runtime is tuned for one processor, so the loops for the others are never linked.
constexpr InstructionSet BestInstructionSet() { return FIXED_INSTRUCTION_SET; }
#else
InstructionSet BestInstructionSet();
#endif

}  // namespace tflite_builder::vector

#if defined(__x86_64__)
#define FOR_THIS_PROCESSOR(function)                                           \
  (vector::BestInstructionSet() == vector::kAvx512 ? function<vector::kAvx512> \
   : vector::BestInstructionSet() == vector::kAvx2 ? function<vector::kAvx2>   \
                                                   : function<vector::kBaseline>)
// This is for a function that has no baseline, and so may be called only if there is AVX2.
#define FOR_THIS_WIDE_X86(function)                                            \
  (vector::BestInstructionSet() == vector::kAvx512 ? function<vector::kAvx512> \
                                                   : function<vector::kAvx2>)
#else
#define FOR_THIS_PROCESSOR(function) (function<vector::kBaseline>)
#endif

#endif  // TFLITE_BUILDER_VECTOR_INSTRUCTION_SETS_H_
