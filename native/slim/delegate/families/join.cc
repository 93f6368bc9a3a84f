// The ops that lay tensors side by side.
#include "delegate/model_node.h"
#include "delegate/steps/strided_copy.h"

namespace tflite_builder::delegate {
namespace {

// The output has some rows, and each input gives a part of every one.
class Join : public Step {
 public:
  Join(const ModelNode& node, int64_t rows) : Step("Concatenate", {}, node.output()) {
    int64_t offset = 0;
    for (int position = 0; position < node.input_count(); ++position) {
      const int64_t width = inputs.emplace_back(node.input(position))->count() / rows;
      copies_.emplace_back(Layout{0, {{rows, width}, {width, 1}}},
                           Layout{offset, {{rows, output->count() / rows}, {width, 1}}},
                           SizeOf(output->type));
      offset += width;
    }
  }

  bool Run(const vector::Workers& workers, char*) override {
    for (std::size_t position = 0; position < inputs.size(); ++position) {
      copies_[position].Run(workers, inputs[position]->bytes, output->bytes);
    }
    return true;
  }

 private:
  std::vector<StridedCopy> copies_;
};

bool Add(ModelNode& node, int axis) {
  const Value& output = *node.output();
  if (SizeOf(output.type) == 0 || axis < -output.rank() || axis >= output.rank()) return false;
  for (int position = 0; position < node.input_count(); ++position) {
    if (!node.input(position)->HasEncodingOf(output)) return false;
  }
  node.graph().Append<Join>(node, CountOf(output.shape, 0, axis < 0 ? axis + output.rank() : axis));
  return true;
}

}  // namespace

bool TranslateConcatenation(ModelNode& node) {
  const auto& options = node.options<TfLiteConcatenationParams>();
  return options.activation == kTfLiteActNone && Add(node, options.axis);
}

bool TranslatePack(ModelNode& node) { return Add(node, node.options<TfLitePackParams>().axis); }

}  // namespace tflite_builder::delegate
