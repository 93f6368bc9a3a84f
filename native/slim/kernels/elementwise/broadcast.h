// The frame of the kernels that combine two inputs, at any rank.
#ifndef TFLITE_BUILDER_KERNELS_ELEMENTWISE_BROADCAST_H_
#define TFLITE_BUILDER_KERNELS_ELEMENTWISE_BROADCAST_H_

#include <cstdint>
#include <vector>

#include "kernels/elementwise/blocks.h"

namespace tflite_builder::kernels {

// This kernel's output has the shape to which its two inputs broadcast.
class BinaryKernel : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override;
};

// Visits an input's values in the order in which the output needs them. It must not be empty.
class BroadcastWalk {
 public:
  // These values follow one another from `first` on, or they all repeat that one.
  struct Stretch {
    int64_t first;
    int count;
    bool repeats;
  };

  BroadcastWalk(const TfLiteTensor& input, const TfLiteTensor& output);

  Stretch Take(int most);
  int64_t TakeOne() { return Take(1).first; }

 private:
  struct Axis {
    int64_t size;
    int64_t stride;  // It is 0 along an axis that the input lacks.
    int64_t position;
  };

  std::vector<Axis> axes_;  // The last axis comes first.
  int64_t offset_ = 0;
};

// Combines a block of each input, and leaves the results in `left`.
template <typename Wide>
using Combine = TfLiteStatus (*)(Node node, Wide* left, Wide* right, int count);

// Makes a Combine from a function of two values.
template <auto kFunction, typename Wide>
TfLiteStatus EachPair(Node, Wide* left, Wide* right, int count) {
  for (int i = 0; i < count; ++i) left[i] = kFunction(left[i], right[i]);
  return kTfLiteOk;
}

// Fills the output. `Wide` is float or int64_t.
template <typename Wide>
TfLiteStatus CombineInputs(Node node, Combine<Wide> combine, Bounds bounds = {});

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_ELEMENTWISE_BROADCAST_H_
