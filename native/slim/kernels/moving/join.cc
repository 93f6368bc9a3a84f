// CONCATENATION and PACK, which put tensors side by side along an old axis or a new one.
#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

class Join : public Kernel {
 public:
  // For each position in the axes before the joined one, each input gives one run of values.
  TfLiteStatus Run(Node node) override {
    TfLiteTensor& output = node.output();
    const int64_t rows = CountBetween(output, 0, axis_);
    const int64_t row_length = ElementCount(output) / rows;
    int64_t column = 0;
    for (int position = 0; position < node.input_count(); ++position) {
      const Copier copier(node.input(position), output);
      const int64_t length = ElementCount(node.input(position)) / rows;
      for (int64_t row = 0; row < rows; ++row) {
        copier.CopyRun(row * length, row * row_length + column, length);
      }
      column += length;
    }
    return kTfLiteOk;
  }

 protected:
  int axis_ = 0;
};

class Concatenation : public Join {
 public:
  TfLiteStatus Prepare(Node node) override {
    Sizes sizes = SizesOf(node.input(0));
    const int stored_axis = node.options<TfLiteConcatenationParams>().axis;
    TF_LITE_ENSURE_STATUS(ResolveAxis(node, stored_axis, sizes.size(), axis_));
    sizes[axis_] = 0;
    for (int position = 0; position < node.input_count(); ++position) {
      Sizes part = SizesOf(node.input(position));
      REQUIRE(node, part.size() == sizes.size(), "Input %d must have rank %zu.", position,
              sizes.size());
      sizes[axis_] += part[axis_];
      part[axis_] = sizes[axis_];
      REQUIRE(node, part == sizes, "Input %d may differ from the first only in axis %d.", position,
              axis_);
    }
    return SizeOutput(node, sizes);
  }
};

class Pack : public Join {
 public:
  TfLiteStatus Prepare(Node node) override {
    const auto& options = node.options<TfLitePackParams>();
    REQUIRE(node, options.values_count == node.input_count(),
            "The node has %d inputs, but its options say %d.", node.input_count(),
            options.values_count);
    Sizes sizes = SizesOf(node.input(0));
    for (int position = 0; position < node.input_count(); ++position) {
      REQUIRE(node, SizesOf(node.input(position)) == sizes,
              "Input %d must have the shape of the first.", position);
      TF_LITE_ENSURE_STATUS(RequireSameScale(node, node.input(position), node.output()));
    }
    TF_LITE_ENSURE_STATUS(ResolveAxis(node, options.axis, sizes.size() + 1, axis_));
    sizes.insert(sizes.begin() + axis_, node.input_count());
    return SizeOutput(node, sizes);
  }
};

}  // namespace

TfLiteRegistration* RegisterConcatenation() { return RegistrationOf<Concatenation>(); }
TfLiteRegistration* RegisterPack() { return RegistrationOf<Pack>(); }

}  // namespace tflite_builder::kernels
