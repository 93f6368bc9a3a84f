// DEQUANTIZE for packed types, for blocks, and to float16.
//
// Constant weights are converted in every run, so that their floats share memory with other
// tensors and the model does not take the room of its float version.
#include "kernels/support/for_type.h"
#include "kernels/support/tensors.h"
#include "kernels/weights/real_rows.h"
#include "kernels/weights/scales.h"

namespace tflite_builder::kernels {
namespace {

class Dequantize : public Kernel {
 public:
  explicit Dequantize(const StoredNode& stored) : scales_(stored.InputQuantization(0)) {}

  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(scales_.Prepare(node, node.input(0)));
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    RealRows rows(node.input(0), scales_);
    const int64_t row_count = ElementCount(node.input(0)) / rows.width();
    return ForType<float, Float16>(node, node.output().type, [&](auto zero) {
      auto* reals = ValuesOf<decltype(zero)>(node.output());
      for (int64_t row = 0; row < row_count; ++row) rows.Read(row, reals + row * rows.width());
    });
  }

 private:
  Scales scales_;
};

}  // namespace

TfLiteRegistration* RegisterDequantize() { return RegistrationOf<Dequantize>(); }

}  // namespace tflite_builder::kernels
