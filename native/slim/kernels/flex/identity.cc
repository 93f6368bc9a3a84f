// A model that is converted with no built-in ops at all ends each of its outputs with Identity.
#include <algorithm>

#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

class Identity : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    std::copy_n(ValuesOf<char>(node.input(0)), node.output().bytes, ValuesOf<char>(node.output()));
    return kTfLiteOk;
  }
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexIdentity() { return RegistrationOf<flex::Identity>(); }

}  // namespace tflite_builder::kernels
