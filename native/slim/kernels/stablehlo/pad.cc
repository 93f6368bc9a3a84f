// STABLEHLO_PAD, and DILATE, which pads only between values.
#include "kernels/stablehlo/padding.h"
#include "kernels/support/tensors.h"
#include "runtime/kernel.h"

namespace tflite_builder::kernels {
namespace {

// The padding value is the last input of both ops.
class Padder : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, ElementCount(Value(node)) == 1, "There must be exactly one padding value.");
    Shape shape;
    TF_LITE_ENSURE_STATUS(padding_.FindShape(node, node.input(0), shape));
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    padding_.Write(node.input(0), Value(node), ShapeOf(node.output()), node.output().data.raw);
    return kTfLiteOk;
  }

 protected:
  Padding padding_;

 private:
  static const TfLiteTensor& Value(Node node) { return node.input(node.input_count() - 1); }
};

class Pad : public Padder {
 public:
  explicit Pad(const StoredNode& stored) {
    enum Slot { kEdgePaddingLow, kEdgePaddingHigh, kInteriorPadding };
    padding_.before = stored.options().Vector<int64_t>(kEdgePaddingLow);
    padding_.after = stored.options().Vector<int64_t>(kEdgePaddingHigh);
    padding_.between = stored.options().Vector<int64_t>(kInteriorPadding);
  }
};

class Dilate : public Padder {
 public:
  bool CanSizeOutputsEarly(Node node) const override { return IsConstant(node.input(1)); }

  TfLiteStatus Prepare(Node node) override {
    padding_.before = padding_.after = std::vector<int64_t>(RankOf(node.input(0)), 0);
    TF_LITE_ENSURE_STATUS(padding_.Dilate(node, ReadIntegers(node.input(1))));
    return Padder::Prepare(node);
  }
};

}  // namespace

TfLiteRegistration* RegisterStablehloPad() { return RegistrationOf<Pad>(); }

TfLiteRegistration* RegisterDilate() { return RegistrationOf<Dilate>(); }

}  // namespace tflite_builder::kernels
