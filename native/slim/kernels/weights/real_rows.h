// Turns rows of a quantised tensor into the real numbers that they stand for.
#ifndef TFLITE_BUILDER_KERNELS_WEIGHTS_REAL_ROWS_H_
#define TFLITE_BUILDER_KERNELS_WEIGHTS_REAL_ROWS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/weights/numbers.h"
#include "kernels/weights/scales.h"

namespace tflite_builder::kernels {

// The tensor must not be empty.
class RealRows {
 public:
  RealRows(const TfLiteTensor& tensor, const Scales& scales)
      : tensor_(tensor),
        scales_(scales),
        stored_(RankOf(tensor) > 0 ? ShapeOf(tensor).back() : 1),
        scalings_(scales.blocks_per_row()) {}

  int64_t width() const { return stored_.size(); }

  template <typename Real>
  void Read(int64_t row, Real* reals) {
    ReadAsInt16(tensor_, {row * width(), width()}, stored_.data());
    scales_.ReadRow(row, scalings_.data());
    int64_t column = 0;
    for (const Scaling scaling : scalings_) {
      const int64_t end = std::min(column + scales_.block_width(), width());
      for (; column < end; ++column) {
        reals[column] = Real((stored_[column] - scaling.zero_point) * scaling.scale);
      }
    }
  }

 private:
  const TfLiteTensor& tensor_;
  const Scales& scales_;
  std::vector<int16_t> stored_;
  std::vector<Scaling> scalings_;
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_WEIGHTS_REAL_ROWS_H_
