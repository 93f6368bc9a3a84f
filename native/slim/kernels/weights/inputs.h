// Brings the input of a product into one form: 16-bit integers around zero, with a scale.
#ifndef TFLITE_BUILDER_KERNELS_WEIGHTS_INPUTS_H_
#define TFLITE_BUILDER_KERNELS_WEIGHTS_INPUTS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/weights/numbers.h"

namespace tflite_builder::kernels {

// Reads values of float32, float16, int8 or int16, and returns their scale.
//
// Floats are rounded to 256 steps from the lowest to the highest, even if the node's options ask
// for a symmetric range. That is finer, and it is what the reference runtime does by default,
// through XNNPACK. A deep model's output depends on this choice by tens of percent.
float ReadAsSteps(const TfLiteTensor& input, Span span, int16_t* values);

// Some rows of input, which meet the weights together. They are few enough to stay in the cache,
// and many enough that unpacking the weights for them costs little.
class InputRows {
 public:
  static constexpr int64_t kMostRows = 64;

  // Makes room for as many of the rows that are left as may go together.
  void Reset(int64_t rows_left, int64_t depth) {
    depth_ = depth;
    scales_.resize(std::min(rows_left, kMostRows));
    values_.resize(scales_.size() * depth);
  }

  int count() const { return scales_.size(); }
  int64_t depth() const { return depth_; }

  int16_t* values(int row) { return values_.data() + row * depth_; }
  const int16_t* values(int row) const { return values_.data() + row * depth_; }

  float& scale(int row) { return scales_[row]; }
  float scale(int row) const { return scales_[row]; }

 private:
  int64_t depth_ = 0;
  std::vector<int16_t> values_;
  std::vector<float> scales_;
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_WEIGHTS_INPUTS_H_
