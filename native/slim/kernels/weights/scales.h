// The scales and zero points of a tensor, whether it has one, one a channel or one a block.
//
// All three are treated as blocks: a channel is a block that is one value thick along its axis.
// A row is a run of values along the last axis.
#ifndef TFLITE_BUILDER_KERNELS_WEIGHTS_SCALES_H_
#define TFLITE_BUILDER_KERNELS_WEIGHTS_SCALES_H_

#include <cstdint>
#include <vector>

#include "kernels/support/tensors.h"
#include "runtime/stored_node.h"

namespace tflite_builder::kernels {

// A stored value stands for (value - zero_point) * scale.
struct Scaling {
  float scale;
  float zero_point;
};

class Scales {
 public:
  // Takes a tensor's QuantizationParameters, since the tree does not load those of blocks.
  explicit Scales(Table quantization);

  // Checks the scales against the tensor's present shape. The methods below need this first.
  TfLiteStatus Prepare(Node node, const TfLiteTensor& tensor);

  bool is_blockwise() const { return is_blockwise_; }

  // A file gives either a block's whole shape, or only its size along the last axis.
  bool has_block_shape() const { return !stored_block_shape_.empty(); }

  Kernel::WeightBlocks Blocks() const;

  // Tells whether all values with the same position along `axis` share a scale.
  bool VariesOnlyAlong(int axis) const;

  // This is for scales that are not blockwise.
  Scaling OfChannel(int channel) const;

  // The last block of a row may be narrower than this.
  int block_width() const { return block_shape_.back(); }
  int blocks_per_row() const { return BlockCount(shape_.size() - 1); }

  // Fills in the scaling of each block that the row crosses.
  void ReadRow(int64_t row, Scaling* scalings) const;

 private:
  // An array with a number for each block. An axis of size 1 serves all blocks along it.
  struct Grid {
    TfLiteType type = kTfLiteNoType;
    const void* numbers = nullptr;
    Shape shape;
  };

  int BlockCount(int axis) const;
  Shape BlockCounts() const;
  TfLiteStatus PrepareChannels(Node node, const TfLiteTensor& tensor);
  TfLiteStatus PrepareBlocks(Node node);
  TfLiteStatus FindGrid(Node node, int tensor_index, Grid& grid) const;
  void ReadGridRow(const Grid& grid, int64_t row, float Scaling::* field, Scaling* scalings) const;

  bool is_blockwise_ = false;
  int scales_tensor_ = kTfLiteOptionalTensor;
  int zero_points_tensor_ = kTfLiteOptionalTensor;
  int stored_block_size_ = 0;
  Shape stored_block_shape_;

  Shape shape_;
  Shape block_shape_;
  Grid scales_;
  Grid zero_points_;
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_WEIGHTS_SCALES_H_
