#include "delegate/steps/pad.h"

#include <algorithm>
#include <cstring>

namespace tflite_builder::delegate {

Pad::Pad(Value* input, Shape before, uint64_t filler, Value* output)
    : Step("Pad", {input}, output), before(std::move(before)), filler_(filler) {
  kind = Kind::kPad;
}

bool Pad::FillsWith(float real) const {
  if (output->is_float()) return __builtin_bit_cast(float, static_cast<uint32_t>(filler_)) == real;
  if (real == 0) return static_cast<uint8_t>(filler_) == static_cast<uint8_t>(output->zero_point);
  const uint8_t lowest = output->type == kTfLiteInt8 ? INT8_MIN : 0;
  return real == -__builtin_inff() && static_cast<uint8_t>(filler_) == lowest;
}

Step::Needs Pad::Plan() {
  Layout inside = Layout::Of(output->shape);
  for (int axis = 0; axis < output->rank(); ++axis) {
    inside.offset += before[axis] * inside.digits[axis].stride;
    inside.digits[axis].size = inputs[0]->shape[axis];
  }
  copy_ = StridedCopy(Layout::Of(inputs[0]->shape), inside, SizeOf(output->type));
  return {};
}

bool Pad::Run(const vector::Workers& workers, char*) {
  // What has been filled is copied onwards, in pieces that stay in the first cache.
  constexpr int64_t kLargestPiece = 4096;
  const int64_t size = output->size();
  int64_t filled = SizeOf(output->type);
  std::memcpy(output->bytes, &filler_, filled);
  while (filled < size) {
    const int64_t piece = std::min({filled, size - filled, kLargestPiece});
    std::memcpy(output->bytes + filled, output->bytes, piece);
    filled += piece;
  }
  copy_.Run(workers, inputs[0]->bytes, output->bytes);
  return true;
}

}  // namespace tflite_builder::delegate
