#include "kernels/stablehlo/indexed_windows.h"

#include <algorithm>

#include "kernels/stablehlo/box.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace {

bool Has(const std::vector<int64_t>& axes, int axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

bool AreDistinctAxes(const std::vector<int64_t>& axes, int rank) {
  std::vector<char> seen(rank, false);
  for (const int64_t axis : axes) {
    if (axis < 0 || axis >= rank || seen[axis]) return false;
    seen[axis] = true;
  }
  return true;
}

// Returns one number for each axis of the indices, but for the axis of the vectors.
template <typename Number>
std::vector<Number> WithoutAxis(std::vector<Number> numbers, int64_t axis) {
  if (axis < static_cast<int64_t>(numbers.size())) numbers.erase(numbers.begin() + axis);
  return numbers;
}

}  // namespace

TfLiteStatus WindowLayout::Check(Node node) const {
  const int operand_rank = RankOf(node.input(0));
  const TfLiteTensor& indices = node.input(1);
  REQUIRE(node, 0 <= vector_axis && vector_axis <= RankOf(indices),
          "index_vector_dim must be from 0 to %d, the rank of the indices.", RankOf(indices));
  const bool has_vector_axis = vector_axis < RankOf(indices);
  const int vector_size = has_vector_axis ? indices.dims->data[vector_axis] : 1;
  REQUIRE(node,
          static_cast<int>(indexed_axes.size()) == vector_size &&
              AreDistinctAxes(indexed_axes, operand_rank),
          "Each of the %d numbers of an index must map to its own axis of the operand.",
          vector_size);
  REQUIRE(node,
          static_cast<int>(window_axes.size() + dropped_axes.size()) == operand_rank &&
              AreDistinctAxes(dropped_axes, operand_rank),
          "Each of the operand's %d axes must be either a window's axis or left out of it, once.",
          operand_rank);
  const int windows_rank = RankOf(indices) - has_vector_axis + window_axes.size();
  REQUIRE(node,
          AreDistinctAxes(window_axes, windows_rank) &&
              std::is_sorted(window_axes.begin(), window_axes.end()),
          "The window's axes must be in rising order, and from 0 to %d.", windows_rank - 1);
  return kTfLiteOk;
}

Shape WindowLayout::ShapeOfWindows(Node node, const std::vector<int64_t>& sizes) const {
  Shape shape = WithoutAxis(ShapeOf(node.input(1)), vector_axis);
  auto window_axis = window_axes.begin();
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (!Has(dropped_axes, axis)) shape.insert(shape.begin() + *window_axis++, sizes[axis]);
  }
  return shape;
}

std::vector<int64_t> WindowLayout::ByOperandAxis(const std::vector<int64_t>& numbers,
                                                 int64_t if_dropped) const {
  std::vector<int64_t> chosen(window_axes.size() + dropped_axes.size(), if_dropped);
  auto window_axis = window_axes.begin();
  for (std::size_t axis = 0; axis < chosen.size(); ++axis) {
    if (!Has(dropped_axes, axis)) chosen[axis] = numbers[*window_axis++];
  }
  return chosen;
}

WindowCursor::WindowCursor(Node node, const WindowLayout& layout, const TfLiteTensor& windows)
    : layout_(layout), indices_(ReadIntegers(node.input(1))), start_(RankOf(node.input(0)), 0) {
  const Shape index_shape = ShapeOf(node.input(1));
  const std::vector<int64_t> strides = StridesOf(index_shape);
  if (layout.vector_axis < RankOf(node.input(1))) vector_stride_ = strides[layout.vector_axis];
  index_strides_ = WithoutAxis(strides, layout.vector_axis);
  counts_ = WithoutAxis(index_shape, layout.vector_axis);
  position_.resize(counts_.size());

  const std::vector<int64_t> steps = StepsOf(ShapeOf(windows), windows.type);
  for (int axis = 0; axis < RankOf(windows); ++axis) {
    if (!Has(layout.window_axes, axis)) window_steps_.push_back(steps[axis]);
  }
  Locate();
}

bool WindowCursor::Next() {
  if (!Advance(position_, counts_)) return false;
  Locate();
  return true;
}

void WindowCursor::Locate() {
  int64_t index = 0;
  offset_ = 0;
  for (std::size_t axis = 0; axis < position_.size(); ++axis) {
    index += position_[axis] * index_strides_[axis];
    offset_ += position_[axis] * window_steps_[axis];
  }
  for (const int64_t axis : layout_.indexed_axes) {
    // No axis is this long, so the limit changes no result, and sums with it cannot overflow.
    start_[axis] = std::clamp<int64_t>(indices_[index], INT32_MIN, INT32_MAX);
    index += vector_stride_;
  }
}

}  // namespace tflite_builder::kernels
