#include "kernels/stablehlo/box.h"

#include <cstring>

#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace {

template <int kValueSize>
void CopyRow(char* target, const char* source, BoxAxis axis) {
  if (axis.target_step == kValueSize && axis.source_step == kValueSize) {
    std::memmove(target, source, axis.size * kValueSize);
    return;
  }
  for (int64_t at = 0; at < axis.size; ++at) {
    std::memmove(target + at * axis.target_step, source + at * axis.source_step, kValueSize);
  }
}

}  // namespace

RowFunction CopyFunction(TfLiteType type) {
  switch (ValueSize(type)) {
    case 16: return CopyRow<16>;
    case 8: return CopyRow<8>;
    case 4: return CopyRow<4>;
    case 2: return CopyRow<2>;
    default: return CopyRow<1>;
  }
}

std::vector<int64_t> StepsOf(const Shape& shape, TfLiteType type) {
  std::vector<int64_t> steps = StridesOf(shape);
  for (int64_t& step : steps) step *= static_cast<int64_t>(ValueSize(type));
  return steps;
}

Box Box::Flat(int64_t count, TfLiteType type) {
  const int64_t step = ValueSize(type);
  Box box;
  box.Add({count, step, step});
  return box;
}

void Box::Add(BoxAxis axis) {
  if (axis.size == 1) return;
  // Two axes that follow on from each other on both sides make one longer row.
  if (!axes_.empty() && axes_.back().target_step == axis.size * axis.target_step &&
      axes_.back().source_step == axis.size * axis.source_step) {
    axis.size *= axes_.back().size;
    axes_.pop_back();
  }
  axes_.push_back(axis);
}

void FillWith(const TfLiteTensor& value, int64_t count, char* target) {
  const int64_t step = ValueSize(value.type);
  CopyFunction(value.type)(target, value.data.raw, {count, step, 0});
}

}  // namespace tflite_builder::kernels
