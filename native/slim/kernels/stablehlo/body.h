// The subgraph with which a scatter or a reduction makes one value out of two.
#ifndef TFLITE_BUILDER_KERNELS_STABLEHLO_BODY_H_
#define TFLITE_BUILDER_KERNELS_STABLEHLO_BODY_H_

#include "kernels/stablehlo/box.h"
#include "runtime/kernel.h"
#include "tensorflow/lite/core/subgraph.h"

namespace tflite_builder::kernels {

// A body that returns its second value, or is one well-known op, is applied to whole rows.
// Any other is run once for each pair of values, which is far slower.
class Body {
 public:
  TfLiteStatus Prepare(Node node, tflite::Subgraph& subgraph, TfLiteType type);

  // Replaces each value in the target's box by the body's result for it and its partner.
  TfLiteStatus Apply(Node node, const Box& box, char* target, const char* source) const;

 private:
  TfLiteStatus RunOnce(Node node, char* target, const char* source) const;

  tflite::Subgraph* subgraph_ = nullptr;
  RowFunction shortcut_ = nullptr;
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_STABLEHLO_BODY_H_
