// What gathering and scattering share. Each vector of indices says where a window starts in the
// operand. All the windows lie side by side in one tensor: gather's output, or scatter's updates.
#ifndef TFLITE_BUILDER_KERNELS_STABLEHLO_INDEXED_WINDOWS_H_
#define TFLITE_BUILDER_KERNELS_STABLEHLO_INDEXED_WINDOWS_H_

#include <cstdint>
#include <vector>

#include "runtime/kernel.h"

namespace tflite_builder::kernels {

// For both ops, the operand is the first input and the indices are the second.
struct WindowLayout {
  // These axes of the windows' tensor run within a window. The others run over the windows.
  std::vector<int64_t> window_axes;
  // Along these axes of the operand a window has one value, and the windows' tensor has no axis.
  std::vector<int64_t> dropped_axes;
  // These are the axes of the operand that the numbers of a vector belong to.
  std::vector<int64_t> indexed_axes;
  // This axis of the indices runs along a vector. One past the last means vectors of one number.
  int64_t vector_axis;

  // Call this before the others.
  TfLiteStatus Check(Node node) const;

  // Returns the shape of the windows' tensor, given a window's size on each axis of the operand.
  Shape ShapeOfWindows(Node node, const std::vector<int64_t>& sizes) const;

  // Takes a number for each axis of the windows' tensor, and returns those of the window's axes,
  // one for each axis of the operand.
  std::vector<int64_t> ByOperandAxis(const std::vector<int64_t>& numbers,
                                     int64_t if_dropped) const;
};

// Visits the windows in order. The windows' tensor must not be empty.
class WindowCursor {
 public:
  WindowCursor(Node node, const WindowLayout& layout, const TfLiteTensor& windows);

  // Returns where the window starts on each axis of the operand. That may be outside it.
  const std::vector<int64_t>& start() const { return start_; }

  // Returns where the window starts in the windows' tensor, in bytes.
  int64_t offset() const { return offset_; }

  // Returns false after the last window.
  bool Next();

 private:
  void Locate();

  const WindowLayout& layout_;
  const std::vector<int64_t> indices_;
  int64_t vector_stride_ = 0;

  // These have an entry for each axis that runs over the windows.
  Shape counts_;
  std::vector<int> position_;
  std::vector<int64_t> index_strides_;
  std::vector<int64_t> window_steps_;

  std::vector<int64_t> start_;
  int64_t offset_ = 0;
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_STABLEHLO_INDEXED_WINDOWS_H_
