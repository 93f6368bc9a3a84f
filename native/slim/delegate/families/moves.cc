// The ops that only choose and reorder the values of one tensor.
#include <algorithm>

#include "delegate/model_node.h"
#include "delegate/steps/move.h"
#include "delegate/window.h"

namespace tflite_builder::delegate {
namespace {

bool Add(ModelNode& node, Value* input, const Layout& layout, Value* output) {
  int64_t count = 1;
  for (const Digit& digit : layout.digits) count *= digit.size;
  if (SizeOf(input->type) == 0 || input->type != output->type || count != output->count())
    return false;
  node.graph().Append<Move>(input, layout, output);
  return true;
}

bool Add(ModelNode& node, const Layout& layout) {
  return Add(node, node.input(0), layout, node.output());
}

// Each output takes the next part of the axis.
bool AddParts(ModelNode& node, Value* input, int64_t axis) {
  if (SizeOf(input->type) == 0 || axis < -input->rank() || axis >= input->rank()) return false;
  const int64_t rows = CountOf(input->shape, 0, axis < 0 ? axis + input->rank() : axis);
  int64_t offset = 0;
  for (int position = 0; position < node.output_count(); ++position) {
    Value* output = node.output(position);
    const int64_t width = output->count() / rows;
    if (!Add(node, input, {offset, {{rows, input->count() / rows}, {width, 1}}}, output))
      return false;
    offset += width;
  }
  return true;
}

// A negative position counts from the end.
int64_t Within(int64_t position, int size) {
  return std::clamp<int64_t>(position < 0 ? position + size : position, 0, size);
}

}  // namespace

bool TranslateReshape(ModelNode& node) { return Add(node, Layout::Of(node.input(0)->shape)); }

bool TranslateBroadcastTo(ModelNode& node) {
  return Add(node, Layout::Broadcasting(node.input(0)->shape, node.output()->shape));
}

bool TranslateTranspose(ModelNode& node) {
  Value* axes = node.constant_integers(1);
  if (!axes) return false;
  const Layout stored = Layout::Of(node.input(0)->shape);
  const int rank = stored.digits.size();
  Layout layout;
  for (int position = 0; position < rank; ++position)
    layout.digits.push_back(stored.digits[(axes->IntegerAt(position) + rank) % rank]);
  return Add(node, layout);
}

bool TranslateTile(ModelNode& node) {
  const Layout stored = Layout::Of(node.input(0)->shape);
  Layout layout;
  for (std::size_t axis = 0; axis < stored.digits.size(); ++axis) {
    layout.digits.push_back({node.output()->shape[axis] / stored.digits[axis].size, 0});
    layout.digits.push_back(stored.digits[axis]);
  }
  return Add(node, layout);
}

bool TranslateSlice(ModelNode& node) {
  Value* starts = node.constant_integers(1);
  Layout layout = Layout::Of(node.input(0)->shape);
  if (!starts || starts->count() != node.input(0)->rank()) return false;
  for (int axis = 0; axis < node.input(0)->rank(); ++axis) {
    Digit& digit = layout.digits[axis];
    const int64_t start = starts->IntegerAt(axis);
    if (start < 0 || start > digit.size - node.output()->shape[axis]) return false;
    layout.offset += start * digit.stride;
    digit.size = node.output()->shape[axis];
  }
  return Add(node, layout);
}

bool TranslateStridedSlice(ModelNode& node) {
  const auto& options = node.options<TfLiteStridedSliceParams>();
  Value* starts = node.constant_integers(1);
  Value* ends = node.constant_integers(2);
  Value* steps = node.constant_integers(3);
  if (!starts || !ends || !steps || options.ellipsis_mask || options.new_axis_mask ||
      options.offset)
    return false;
  if (starts->count() > node.input(0)->rank()) return false;

  Layout layout = Layout::Of(node.input(0)->shape);
  for (int axis = 0; axis < starts->count(); ++axis) {
    Digit& digit = layout.digits[axis];
    const auto is_in = [axis](int mask) { return mask >> axis & 1; };
    const int64_t step = steps->IntegerAt(axis);
    const int64_t start =
        is_in(options.begin_mask) ? 0 : Within(starts->IntegerAt(axis), digit.size);
    int64_t end = is_in(options.end_mask) ? digit.size : Within(ends->IntegerAt(axis), digit.size);
    if (is_in(options.shrink_axis_mask)) end = start + 1;
    if (step <= 0 || start >= end || end > digit.size) return false;
    layout.offset += start * digit.stride;
    digit = {vector::DivideRoundingUp(end - start, step), digit.stride * step};
  }
  return Add(node, layout);
}

bool TranslateSplit(ModelNode& node) {
  Value* axis = node.constant_integers(0);
  return axis && axis->count() == 1 && AddParts(node, node.input(1), axis->IntegerAt(0));
}

bool TranslateSplitV(ModelNode& node) {
  Value* axis = node.constant_integers(2);
  return axis && axis->count() == 1 && AddParts(node, node.input(0), axis->IntegerAt(0));
}

bool TranslateUnpack(ModelNode& node) {
  return AddParts(node, node.input(0), node.options<TfLiteUnpackParams>().axis);
}

// Both ops see their input as lines, two axes and a run of values, and swap the two axes.
bool TranslateSpaceToDepth(ModelNode& node) {
  const Shape& shape = node.output()->shape;
  const int side = node.options<TfLiteSpaceToDepthParams>().block_size;
  Layout layout =
      Layout::Of({shape[kBatch], shape[kHeight], side, shape[kWidth], shape[kChannels] / side});
  std::swap(layout.digits[2], layout.digits[3]);
  return Add(node, layout);
}

bool TranslateDepthToSpace(ModelNode& node) {
  const Shape& shape = node.input(0)->shape;
  const int side = node.options<TfLiteDepthToSpaceParams>().block_size;
  Layout layout =
      Layout::Of({shape[kBatch], shape[kHeight], shape[kWidth], side, shape[kChannels] / side});
  std::swap(layout.digits[2], layout.digits[3]);
  return Add(node, layout);
}

}  // namespace tflite_builder::delegate
