// A product multiplies words of 32 bits. A word is one float, or as many integers as the
// instruction set multiplies and adds up within one lane.
#ifndef TFLITE_BUILDER_VECTOR_LOOPS_WORDS_H_
#define TFLITE_BUILDER_VECTOR_LOOPS_WORDS_H_

#include <type_traits>

#include "vector/loops/lanes.h"
#include "vector/product.h"

namespace tflite_builder::vector {
namespace {

constexpr int kWordSize = 4;

struct FloatWords {
  using Sums = Floats;
  static constexpr int kValues = 1;
  static constexpr bool kHasBlocks = false;
  static constexpr bool kKeepsZeroPoint = false;

  static ALWAYS_INLINE Floats MultiplyAdd(Floats sums, Ints input, Ints weights) {
    return Reinterpret<Floats>(input) * Reinterpret<Floats>(weights) + sums;
  }
};

constexpr bool kMultipliesBytes = kThisSet == kAvx512 || kThisSet == kArmDot;

struct IntegerWords {
  using Sums = Ints;
  static constexpr int kValues = kMultipliesBytes ? 4 : 2;
  static constexpr bool kHasBlocks = false;
  // A byte has no room to have its zero point subtracted, so the sums are corrected instead.
  static constexpr bool kKeepsZeroPoint = kMultipliesBytes;

  using Weight = std::conditional_t<kMultipliesBytes, int8_t, int16_t>;
  // AVX-512 multiplies signed bytes only with unsigned ones.
  using Input = std::conditional_t<kThisSet == kAvx512, uint8_t, Weight>;

  static ALWAYS_INLINE Ints MultiplyAdd(Ints sums, Ints input, Ints weights) {
#if defined(__AVX512VNNI__)
    return Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(input), __m512i(weights)));
#elif defined(__AVX2__)
    return sums + Ints(_mm256_madd_epi16(__m256i(input), __m256i(weights)));
#elif defined(__SSE2__)
    return sums + Ints(_mm_madd_epi16(__m128i(input), __m128i(weights)));
#elif defined(__ARM_FEATURE_DOTPROD)
    return Ints(vdotq_s32(int32x4_t(sums), int8x16_t(input), int8x16_t(weights)));
#else
    const auto inputs = Reinterpret<Vector<int16_t, 2 * kLanes>>(input);
    const auto factors = Reinterpret<Vector<int16_t, 2 * kLanes>>(weights);
    return sums + Convert<Ints>(inputs.even) * Convert<Ints>(factors.even) +
           Convert<Ints>(inputs.odd) * Convert<Ints>(factors.odd);
#endif
  }

  // Returns words in which every byte has this value.
  static ALWAYS_INLINE Ints Repeat(int32_t byte) {
    return Reinterpret<Ints>(Vector<uint8_t, kLanes * kWordSize>(static_cast<uint8_t>(byte)));
  }
};

// Each run of a row is a block, whose sum is scaled before it joins the others.
struct BlockWords : IntegerWords {
  using Sums = Floats;
  static constexpr bool kHasBlocks = true;
};

// Reads a vector of words from the weights at `position`, of which `left` remain in their run.
// Weights of uint8 have 128 subtracted.
template <Number kType>
ALWAYS_INLINE Ints LoadWeightWords(const void* weights, int64_t position, int64_t left) {
  constexpr int kCount = kLanes * IntegerWords::kValues;
  using Widened = Vector<IntegerWords::Weight, kCount>;
  if constexpr (kType == Number::kFloat) {
    return Reinterpret<Ints>(LoadFirst(static_cast<const float*>(weights) + position, left));
  } else if constexpr (kType == Number::kInt4) {
    // Each byte is spread over two, with its halves in their high bits. A shift extends the signs.
    const auto* bytes = static_cast<const uint8_t*>(weights) + position / 2;
    const auto pairs = Convert<Vector<uint16_t, kCount / 2>>(
        LoadUpTo<Vector<uint8_t, kCount / 2>>(bytes, left / 2));
    const auto spread =
        Reinterpret<Vector<int8_t, kCount>>((pairs | pairs << 4) & uint16_t{0x0F0F});
    return Reinterpret<Ints>(Convert<Widened>((spread ^ int8_t{8}) - int8_t{8}));
  } else {
    auto bytes =
        LoadUpTo<Vector<int8_t, kCount>>(static_cast<const int8_t*>(weights) + position, left);
    if constexpr (kType == Number::kUint8) {
      Vector<int8_t, kCount> high_bits = INT8_MIN;
      bytes ^= LoadUpTo<Vector<int8_t, kCount>>(&high_bits, left);
    }
    return Reinterpret<Ints>(Convert<Widened>(bytes));
  }
}

// Returns how many bytes so many weights take in the model.
ALWAYS_INLINE int64_t StoredSize(Number type, int64_t count) {
  return type == Number::kFloat ? count * sizeof(float) : type == Number::kInt4 ? count / 2 : count;
}

ALWAYS_INLINE Floats FromFloat16(Vector<uint16_t> bits) {
#if defined(__AVX512VNNI__)
  return _mm512_cvtph_ps(__m256i(bits));
#elif defined(__AVX2__)
  return _mm256_cvtph_ps(__m128i(bits));
#else
  // The exponent and the mantissa move to a float's places, and a factor mends the exponent's bias.
  const auto wide = Convert<Vector<uint32_t>>(bits);
  const Floats magnitudes = Reinterpret<Floats>((wide & 0x7FFF) << 13) * 0x1p112f;
  return Reinterpret<Floats>(Reinterpret<Vector<uint32_t>>(magnitudes) | (wide & 0x8000) << 16);
#endif
}

}  // namespace
}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_LOOPS_WORDS_H_
