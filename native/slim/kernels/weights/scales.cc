#include "kernels/weights/scales.h"

#include <algorithm>

#include "kernels/weights/numbers.h"
#include "runtime/types.h"

namespace tflite_builder::kernels {
namespace {

// These are slots of the schema's QuantizationParameters, and a member of its union of details.
constexpr int kDetailsTypeSlot = 4;
constexpr int kDetailsSlot = 5;
constexpr uint8_t kBlockwiseDetails = 2;

// These are slots of BlockwiseQuantization.
constexpr int kScalesSlot = 0;
constexpr int kZeroPointsSlot = 1;
constexpr int kBlockSizeSlot = 2;
constexpr int kBlockShapeSlot = 3;

constexpr TypeSet kScaleTypes = Types(kTfLiteFloat32, kTfLiteFloat16, kTfLiteBFloat16);
constexpr TypeSet kZeroPointTypes = Types(kTfLiteFloat32, kTfLiteInt8, kTfLiteInt16, kTfLiteInt32);

}  // namespace

Scales::Scales(Table quantization) {
  is_blockwise_ = quantization.Scalar<uint8_t>(kDetailsTypeSlot) == kBlockwiseDetails;
  if (!is_blockwise_) return;
  const Table details = quantization.Child(kDetailsSlot);
  scales_tensor_ = details.Scalar<int32_t>(kScalesSlot);
  zero_points_tensor_ = details.Scalar<int32_t>(kZeroPointsSlot);
  stored_block_size_ = details.Scalar<int32_t>(kBlockSizeSlot);
  stored_block_shape_ = details.Vector<int32_t>(kBlockShapeSlot);
}

TfLiteStatus Scales::Prepare(Node node, const TfLiteTensor& tensor) {
  shape_ = RankOf(tensor) > 0 ? ShapeOf(tensor) : Shape{1};
  return is_blockwise_ ? PrepareBlocks(node) : PrepareChannels(node, tensor);
}

TfLiteStatus Scales::PrepareChannels(Node node, const TfLiteTensor& tensor) {
  REQUIRE(node, tensor.quantization.type == kTfLiteAffineQuantization,
          "A quantised tensor has no scale.");
  const auto& affine = *static_cast<const TfLiteAffineQuantization*>(tensor.quantization.params);
  Shape grid_shape(shape_.size(), 1);
  block_shape_ = shape_;
  for (int& size : block_shape_) size = std::max(size, 1);
  if (const int channels = affine.scale->size; channels > 1) {
    const int axis = affine.quantized_dimension;
    REQUIRE(node, axis < RankOf(tensor) && shape_[axis] == channels,
            "A tensor has %d scales, which is not the size of its axis %d.", channels, axis);
    grid_shape[axis] = channels;
    block_shape_[axis] = 1;
  }
  scales_ = {kTfLiteFloat32, affine.scale->data, grid_shape};
  zero_points_ = {kTfLiteInt32, affine.zero_point->data, grid_shape};
  return kTfLiteOk;
}

TfLiteStatus Scales::PrepareBlocks(Node node) {
  block_shape_ = stored_block_shape_;
  if (!has_block_shape()) {
    block_shape_.assign(shape_.size(), 1);
    block_shape_.back() = stored_block_size_;
  }
  REQUIRE(node, block_shape_.size() == shape_.size(),
          "A block's shape must have a size for each axis of its tensor.");
  for (const int size : block_shape_) {
    REQUIRE(node, size > 0, "A block's size is %d, and must be positive.", size);
  }

  TF_LITE_ENSURE_STATUS(FindGrid(node, scales_tensor_, scales_));
  REQUIRE(node, kScaleTypes & Types(scales_.type), "The scales of blocks cannot be %s.",
          TfLiteTypeGetName(scales_.type));
  if (zero_points_tensor_ < 0) return kTfLiteOk;
  TF_LITE_ENSURE_STATUS(FindGrid(node, zero_points_tensor_, zero_points_));
  REQUIRE(node, kZeroPointTypes & Types(zero_points_.type),
          "The zero points of blocks cannot be %s.", TfLiteTypeGetName(zero_points_.type));
  return kTfLiteOk;
}

TfLiteStatus Scales::FindGrid(Node node, int tensor_index, Grid& grid) const {
  REQUIRE(node, static_cast<std::size_t>(tensor_index) < node.context()->tensors_size,
          "The scales or zero points of blocks are in tensor %d, which does not exist.",
          tensor_index);
  const TfLiteTensor& tensor = node.tensor(tensor_index);
  REQUIRE(node, tensor.allocation_type == kTfLiteMmapRo && !tensor.sparsity,
          "The scales and zero points of blocks must be dense constants.");

  grid = {tensor.type, tensor.data.data, ShapeOf(tensor)};
  const Shape counts = BlockCounts();
  // With only a block size, the numbers may come in any shape.
  if (!has_block_shape()) {
    if (ElementCount(tensor) == ElementCount(counts)) grid.shape = counts;
    if (ElementCount(tensor) == 1) grid.shape.assign(counts.size(), 1);
  }
  const auto serves = [](int size, int blocks) { return size == blocks || size == 1; };
  REQUIRE(node,
          std::equal(grid.shape.begin(), grid.shape.end(), counts.begin(), counts.end(), serves),
          "Tensor %d does not have one scale or zero point for each block.", tensor_index);
  return kTfLiteOk;
}

int Scales::BlockCount(int axis) const {
  return shape_[axis] / block_shape_[axis] + (shape_[axis] % block_shape_[axis] != 0);
}

Shape Scales::BlockCounts() const {
  Shape counts(shape_.size());
  for (std::size_t axis = 0; axis < counts.size(); ++axis) counts[axis] = BlockCount(axis);
  return counts;
}

Kernel::WeightBlocks Scales::Blocks() const {
  if (!is_blockwise_) return {};
  const bool is_regular = zero_points_tensor_ < 0 && ElementCount(block_shape_) == block_width();
  return {!is_regular, scales_tensor_, block_width()};
}

bool Scales::VariesOnlyAlong(int axis) const {
  return ElementCount(scales_.shape) == scales_.shape[axis];
}

Scaling Scales::OfChannel(int channel) const {
  const int index = ElementCount(scales_.shape) > 1 ? channel : 0;
  return {static_cast<float>(ReadNumber(scales_.type, scales_.numbers, index)),
          static_cast<float>(ReadNumber(zero_points_.type, zero_points_.numbers, index))};
}

void Scales::ReadRow(int64_t row, Scaling* scalings) const {
  std::fill_n(scalings, blocks_per_row(), Scaling{});
  ReadGridRow(scales_, row, &Scaling::scale, scalings);
  if (zero_points_.numbers) ReadGridRow(zero_points_, row, &Scaling::zero_point, scalings);
}

void Scales::ReadGridRow(const Grid& grid, int64_t row, float Scaling::* field,
                         Scaling* scalings) const {
  int64_t first = 0;
  int64_t stride = grid.shape.back();
  for (int axis = static_cast<int>(shape_.size()) - 2; axis >= 0; --axis) {
    if (grid.shape[axis] > 1) first += row % shape_[axis] / block_shape_[axis] * stride;
    row /= shape_[axis];
    stride *= grid.shape[axis];
  }
  const int step = grid.shape.back() > 1 ? 1 : 0;
  const int blocks = blocks_per_row();
  for (int block = 0; block < blocks; ++block) {
    scalings[block].*field = ReadNumber(grid.type, grid.numbers, first + block * step);
  }
}

}  // namespace tflite_builder::kernels
