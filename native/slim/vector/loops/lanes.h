// The vectors of the instruction set that this file is being compiled for.
//
// Everything in loops/ has internal linkage, and uses no containers. The linker keeps one copy of
// an inline function, and that could be a copy with instructions that the processor lacks.
#ifndef TFLITE_BUILDER_VECTOR_LOOPS_LANES_H_
#define TFLITE_BUILDER_VECTOR_LOOPS_LANES_H_

#include <cstdint>
#include <cstring>
#include <utility>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

#include "vector/instruction_sets.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
// An array of vectors stays in registers only if every loop over it is unrolled.
#define UNROLLED _Pragma("clang loop unroll(full)")

namespace tflite_builder::vector {
namespace {

#if defined(__AVX512VNNI__)
constexpr InstructionSet kThisSet = kAvx512;
#elif defined(__AVX2__)
constexpr InstructionSet kThisSet = kAvx2;
#elif defined(__ARM_FEATURE_DOTPROD)
constexpr InstructionSet kThisSet = kArmDot;
#else
constexpr InstructionSet kThisSet = kBaseline;
#endif

constexpr int kLanes = kThisSet == kAvx512 ? 16 : kThisSet == kAvx2 ? 8 : 4;

template <typename Value, int kCount = kLanes>
using Vector = Value __attribute__((ext_vector_type(kCount)));

using Floats = Vector<float>;
using Ints = Vector<int32_t>;

template <typename Value>
ALWAYS_INLINE Value Least(Value value, Value limit) {
  return limit < value ? limit : value;
}

template <typename Value>
ALWAYS_INLINE Value Greatest(Value value, Value limit) {
  return limit > value ? limit : value;
}

// A NaN stays one.
ALWAYS_INLINE Floats Clamp(Floats values, Floats lowest, Floats highest) {
  return Least(Greatest(values, lowest), highest);
}

template <typename To, typename From>
ALWAYS_INLINE To Convert(From values) {
  return __builtin_convertvector(values, To);
}

template <typename To, typename From>
ALWAYS_INLINE To Reinterpret(From values) {
  return __builtin_bit_cast(To, values);
}

template <typename Values>
ALWAYS_INLINE Values Load(const void* source) {
  Values values;
  std::memcpy(&values, source, sizeof(values));
  return values;
}

template <typename Values>
ALWAYS_INLINE void Store(void* target, Values values) {
  std::memcpy(target, &values, sizeof(values));
}

// Reads no more than `size` bytes. The rest of the vector is zero.
template <typename Values>
ALWAYS_INLINE Values LoadUpTo(const void* source, int64_t size) {
  if (__builtin_expect(size >= int64_t{sizeof(Values)}, true)) return Load<Values>(source);
#if defined(__AVX512VNNI__)
  const __m512i bytes = _mm512_maskz_loadu_epi8((uint64_t{1} << size) - 1, source);
  return Load<Values>(&bytes);
#else
  Values values = {};
  std::memcpy(&values, source, size);
  return values;
#endif
}

template <typename Values>
ALWAYS_INLINE void StoreUpTo(void* target, int64_t size, Values values) {
  if (__builtin_expect(size >= int64_t{sizeof(Values)}, true)) return Store(target, values);
#if defined(__AVX512VNNI__)
  __m512i bytes = {};
  Store(&bytes, values);
  _mm512_mask_storeu_epi8(target, (uint64_t{1} << size) - 1, bytes);
#else
  std::memcpy(target, &values, size);
#endif
}

// These two read and write the first `count` lanes, or all of them if there are fewer.
template <typename Value>
ALWAYS_INLINE Vector<Value> LoadFirst(const Value* source, int64_t count) {
  return LoadUpTo<Vector<Value>>(source, count * sizeof(Value));
}

template <typename Value>
ALWAYS_INLINE void StoreFirst(Value* target, int64_t count, Vector<Value> values) {
  StoreUpTo(target, count * sizeof(Value), values);
}

template <std::size_t... kLane>
ALWAYS_INLINE Ints NumberLanes(std::index_sequence<kLane...>) {
  return Ints{kLane...};
}

ALWAYS_INLINE Ints LaneNumbers() { return NumberLanes(std::make_index_sequence<kLanes>()); }

// Keeps the first `count` lanes, and gives the others a value that does no harm.
ALWAYS_INLINE Floats KeepFirst(Floats values, int64_t count, float filler) {
  if (__builtin_expect(count >= kLanes, true)) return values;
  return LaneNumbers() < static_cast<int>(count) ? values : Floats(filler);
}

// Combines all the lanes into one value, half against half.
template <int kCount = kLanes, typename Combine>
ALWAYS_INLINE float Fold(Vector<float, kCount> values, Combine combine) {
  if constexpr (kCount == 2) {
    return combine(values[0], values[1]);
  } else {
    using Half = Vector<float, kCount / 2>;
    return Fold<kCount / 2>(combine(Half(values.lo), Half(values.hi)), combine);
  }
}

ALWAYS_INLINE float SumOf(Floats values) {
  return Fold(values, [](auto first, auto second) { return first + second; });
}

ALWAYS_INLINE float GreatestOf(Floats values) {
  return Fold(values, [](auto first, auto second) { return Greatest(first, second); });
}

// Adding this to a float of less than 2^22 rounds it to an integer, which its low bits then hold.
constexpr float kRounder = 3 << 22;

// Rounds to the nearest integer, and ties to the even one. The values must be less than 2^22.
ALWAYS_INLINE Ints Round(Floats values) {
#if defined(__AVX512VNNI__)
  return Reinterpret<Ints>(_mm512_cvtps_epi32(values));
#elif defined(__AVX2__)
  return Reinterpret<Ints>(_mm256_cvtps_epi32(values));
#else
  return Reinterpret<Ints>(values + kRounder) - Reinterpret<int32_t>(kRounder);
#endif
}

// Takes lanes in turn from the two vectors, from `kFirst` on.
template <int kFirst, std::size_t... kLane>
ALWAYS_INLINE Ints Interleave(Ints even, Ints odd, std::index_sequence<kLane...>) {
  return __builtin_shufflevector(even, odd, (kFirst + kLane / 2 + kLane % 2 * kLanes)...);
}

// Each round of interleaving moves one bit of a lane's number into its vector's number.
ALWAYS_INLINE void Transpose(Ints (&square)[kLanes]) {
  constexpr int kHalf = kLanes / 2;
  constexpr auto kEachLane = std::make_index_sequence<kLanes>();
  UNROLLED for (int bit = 1; bit < kLanes; bit *= 2) {
    Ints mixed[kLanes];
    UNROLLED for (int pair = 0; pair < kHalf; ++pair) {
      mixed[2 * pair] = Interleave<0>(square[pair], square[pair + kHalf], kEachLane);
      mixed[2 * pair + 1] = Interleave<kHalf>(square[pair], square[pair + kHalf], kEachLane);
    }
    UNROLLED for (int line = 0; line < kLanes; ++line)
      square[line] = mixed[line];
  }
}

}  // namespace
}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_LOOPS_LANES_H_
