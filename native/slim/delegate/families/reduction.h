// The mean or the sum along some axes.
#ifndef TFLITE_BUILDER_DELEGATE_FAMILIES_REDUCTION_H_
#define TFLITE_BUILDER_DELEGATE_FAMILIES_REDUCTION_H_

#include "delegate/xnnpack_graph.h"

namespace tflite_builder::delegate {

class Reduction : public XnnpackOperation {
 public:
  // Each bit of `axes` stands for one.
  Reduction(bool averages, Value* input, unsigned axes, Value* output);

  void Define(XnnpackGraph& graph) override;

  // If each result comes from one run of neighbouring values, this is its length. Otherwise it is
  // 0.
  int64_t row_width() const {
    int64_t width = 1;
    for (int axis = 0; axis < inputs[0]->rank(); ++axis) {
      const int size = inputs[0]->shape[axis];
      if (Reduces(axis)) {
        width *= size;
      } else if (width > 1 && size > 1) {
        return 0;
      }
    }
    return width;
  }

 private:
  bool Reduces(int axis) const { return axes_ >> axis & 1; }

  const bool averages_;
  const unsigned axes_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_FAMILIES_REDUCTION_H_
