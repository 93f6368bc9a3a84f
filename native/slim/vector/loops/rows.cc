#include "vector/rows.h"

#include "vector/loops/exponential.h"

namespace tflite_builder::vector {
namespace {

// Calls `visit(column, count)` for each vector of a row. Only the last can be partly filled, so
// the loop over the others is compiled without any test of `count`.
template <typename Visit>
ALWAYS_INLINE void ForEachVector(int64_t width, Visit visit) {
  int64_t column = 0;
  for (; column + kLanes <= width; column += kLanes) visit(column, kLanes);
  if (column < width) visit(column, width - column);
}

ALWAYS_INLINE float MeanOf(const float* row, int64_t width) {
  Floats sums = 0;
  ForEachVector(width, [&](int64_t column, int count) { sums += LoadFirst(row + column, count); });
  return SumOf(sums) / width;
}

ALWAYS_INLINE float MeanSquareAround(float centre, const float* row, int64_t width) {
  Floats sums = 0;
  ForEachVector(width, [&](int64_t column, int count) {
    const Floats distances = KeepFirst(LoadFirst(row + column, count) - centre, count, 0);
    sums += distances * distances;
  });
  return SumOf(sums) / width;
}

}  // namespace

template <>
void Normalize<kThisSet>(const Normalization& given, Range rows) {
  const Normalization normalization = given;
  const int64_t width = normalization.width;
  for (int64_t row = rows.first; row < rows.end; ++row) {
    const float* input = normalization.input + row * width;
    float* output = normalization.output + row * width;
    const float centre = normalization.centres ? MeanOf(input, width) : 0;
    const float scale =
        1 / __builtin_sqrtf(MeanSquareAround(centre, input, width) + normalization.epsilon);
    ForEachVector(width, [&](int64_t column, int count) {
      Floats values = (LoadFirst(input + column, count) - centre) * scale;
      if (normalization.gains) values *= LoadFirst(normalization.gains + column, count);
      if (normalization.offsets) values += LoadFirst(normalization.offsets + column, count);
      StoreFirst(output + column, count, values);
    });
  }
}

template <>
void Softmax<kThisSet>(const float* input, int64_t width, float scale, const float* mask,
                       float* output) {
  constexpr float kNever = -__builtin_inff();
  const auto score = [=](int64_t column, int count) {
    const Floats scaled = LoadFirst(input + column, count) * scale;
    return KeepFirst(mask ? scaled + LoadFirst(mask + column, count) : scaled, count, kNever);
  };
  Floats peaks = kNever;
  ForEachVector(width,
                [&](int64_t column, int count) { peaks = Greatest(peaks, score(column, count)); });
  const float peak = GreatestOf(peaks);

  Floats sums = 0;
  ForEachVector(width, [&](int64_t column, int count) {
    const Floats powers = ExpOfNegative(score(column, count) - peak);
    StoreFirst(output + column, count, powers);
    sums += powers;
  });
  const float share = 1 / SumOf(sums);
  ForEachVector(width, [&](int64_t column, int count) {
    StoreFirst(output + column, count, LoadFirst(output + column, count) * share);
  });
}

}  // namespace tflite_builder::vector
