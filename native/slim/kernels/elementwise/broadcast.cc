#include "kernels/elementwise/broadcast.h"

namespace tflite_builder::kernels {
namespace {

// Counts axes from the last, which is 0. Those that a tensor lacks have the size 1.
int SizeFromEnd(const TfLiteTensor& tensor, int axis) {
  return axis < RankOf(tensor) ? tensor.dims->data[RankOf(tensor) - 1 - axis] : 1;
}

template <typename Wide>
TfLiteStatus LoadNext(Node node, const TfLiteTensor& input, BroadcastWalk& walk, int count,
                      Wide* block) {
  while (count > 0) {
    const BroadcastWalk::Stretch stretch = walk.Take(count);
    const int distinct = stretch.repeats ? 1 : stretch.count;
    TF_LITE_ENSURE_STATUS(Load(node, input, stretch.first, distinct, block));
    std::fill(block + distinct, block + stretch.count, Wide{block[0]});
    block += stretch.count;
    count -= stretch.count;
  }
  return kTfLiteOk;
}

}  // namespace

TfLiteStatus BinaryKernel::Prepare(Node node) {
  const int rank = std::max(RankOf(node.input(0)), RankOf(node.input(1)));
  Shape shape(rank);
  for (int axis = 0; axis < rank; ++axis) {
    const int left = SizeFromEnd(node.input(0), axis);
    const int right = SizeFromEnd(node.input(1), axis);
    REQUIRE(node, left == right || left == 1 || right == 1,
            "The inputs do not broadcast: an axis has the sizes %d and %d.", left, right);
    shape[rank - 1 - axis] = left == 1 ? right : left;
  }
  TF_LITE_ENSURE_STATUS(RequireUsableScales(node));
  return node.Resize(node.output(), shape);
}

BroadcastWalk::BroadcastWalk(const TfLiteTensor& input, const TfLiteTensor& output)
    : axes_(RankOf(output) + 1, Axis{1, 0, 0}) {
  Axis* current = axes_.data();
  int64_t stride = 1;
  for (int axis = 0; axis < RankOf(output); ++axis) {
    const int size = SizeFromEnd(output, axis);
    if (size == 1) continue;
    const bool repeats = SizeFromEnd(input, axis) == 1;
    // Neighbouring axes that both repeat, or that both do not, are walked as one.
    if (current->size > 1 && repeats != (current->stride == 0)) ++current;
    if (current->size == 1) current->stride = repeats ? 0 : stride;
    current->size *= size;
    if (!repeats) stride *= size;
  }
}

BroadcastWalk::Stretch BroadcastWalk::Take(int most) {
  const Axis& last = axes_.front();
  const int count = std::min<int64_t>(most, last.size - last.position);
  const Stretch stretch{offset_, count, last.stride == 0};
  int steps = count;
  for (Axis& axis : axes_) {
    axis.position += steps;
    offset_ += steps * axis.stride;
    if (axis.position < axis.size) break;
    axis.position = 0;
    offset_ -= axis.size * axis.stride;
    steps = 1;
  }
  return stretch;
}

template <typename Wide>
TfLiteStatus CombineInputs(Node node, Combine<Wide> combine, Bounds bounds) {
  BroadcastWalk left_walk(node.input(0), node.output());
  BroadcastWalk right_walk(node.input(1), node.output());
  Wide left[kBlockSize];
  Wide right[kBlockSize];
  const int64_t total = ElementCount(node.output());
  for (int64_t first = 0; first < total; first += kBlockSize) {
    const int count = BlockSizeAt(first, total);
    TF_LITE_ENSURE_STATUS(LoadNext(node, node.input(0), left_walk, count, left));
    TF_LITE_ENSURE_STATUS(LoadNext(node, node.input(1), right_walk, count, right));
    TF_LITE_ENSURE_STATUS(combine(node, left, right, count));
    TF_LITE_ENSURE_STATUS(Store(node, left, first, count, bounds));
  }
  return kTfLiteOk;
}

template TfLiteStatus CombineInputs(Node, Combine<float>, Bounds);
template TfLiteStatus CombineInputs(Node, Combine<int64_t>, Bounds);

}  // namespace tflite_builder::kernels
