// StableHLO's element-wise ops on two tensors. They do not broadcast.
#include "kernels/stablehlo/box.h"
#include "kernels/stablehlo/operations.h"
#include "kernels/support/tensors.h"
#include "runtime/kernel.h"

namespace tflite_builder::kernels {
namespace {

class Elementwise : public Kernel {
 public:
  explicit Elementwise(Operation operation) : operation_(operation) {}

  TfLiteStatus Prepare(Node node) override {
    const TfLiteTensor& left = node.input(0);
    const TfLiteTensor& right = node.input(1);
    REQUIRE(node, ShapeOf(left) == ShapeOf(right),
            "The two inputs must have the same shape, since this op does not broadcast.");
    const bool compares = operation_ == Operation::kMinimum || operation_ == Operation::kMaximum;
    if (compares && IsQuantized(node.output())) {
      REQUIRE(node, QuantizedAlike(left, right) && QuantizedAlike(left, node.output()),
              "The inputs and the output must have the same scale and zero point.");
    }
    TF_LITE_ENSURE_STATUS(FindRowFunction(node, operation_, left.type, combine_));
    return node.Resize(node.output(), ShapeOf(left));
  }

  TfLiteStatus Run(Node node) override {
    TfLiteTensor& output = node.output();
    const Box whole = Box::Flat(ElementCount(output), output.type);
    whole.ForEachRow(output.data.raw, node.input(0).data.raw, CopyFunction(output.type));
    whole.ForEachRow(output.data.raw, node.input(1).data.raw, combine_);
    return kTfLiteOk;
  }

 private:
  const Operation operation_;
  RowFunction combine_ = nullptr;
};

template <Operation kOperation>
struct Performing : Elementwise {
  Performing() : Elementwise(kOperation) {}
};

}  // namespace

TfLiteRegistration* RegisterStablehloAdd() { return RegistrationOf<Performing<Operation::kAdd>>(); }

TfLiteRegistration* RegisterStablehloMultiply() {
  return RegistrationOf<Performing<Operation::kMultiply>>();
}

TfLiteRegistration* RegisterStablehloMinimum() {
  return RegistrationOf<Performing<Operation::kMinimum>>();
}

TfLiteRegistration* RegisterStablehloMaximum() {
  return RegistrationOf<Performing<Operation::kMaximum>>();
}

TfLiteRegistration* RegisterStablehloAnd() {
  return RegistrationOf<Performing<Operation::kBitwiseAnd>>();
}

TfLiteRegistration* RegisterStablehloShiftLeft() {
  return RegistrationOf<Performing<Operation::kShiftLeft>>();
}

}  // namespace tflite_builder::kernels
