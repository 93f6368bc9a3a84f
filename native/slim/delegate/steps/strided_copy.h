// Copies values from one layout to another.
#ifndef TFLITE_BUILDER_DELEGATE_STEPS_STRIDED_COPY_H_
#define TFLITE_BUILDER_DELEGATE_STEPS_STRIDED_COPY_H_

#include <cstdint>
#include <vector>

#include "delegate/layout.h"
#include "vector/workers.h"

namespace tflite_builder::delegate {

class StridedCopy {
 public:
  StridedCopy() = default;
  // The two layouts have digits of the same sizes.
  StridedCopy(const Layout& source, const Layout& target, int value_size);

  void Run(const vector::Workers& workers, const char* source, char* target) const;

 private:
  // All strides and offsets here are in bytes.
  struct Axis {
    int64_t size = 1;
    int64_t source_stride = 0;
    int64_t target_stride = 0;
  };

  template <int kRunSize>
  void CopyRows(int64_t row_count, const char* source, char* target) const;

  int64_t source_offset_ = 0;
  int64_t target_offset_ = 0;
  // The values form matrices, whose elements are runs of bytes that stay together.
  std::vector<Axis> outer_axes_;
  Axis rows_;
  Axis columns_;
  int64_t run_size_ = 0;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_STEPS_STRIDED_COPY_H_
