// The frame of every kernel that is ours. docs/adding-an-op.md shows a whole one.
#ifndef TFLITE_BUILDER_RUNTIME_KERNEL_H_
#define TFLITE_BUILDER_RUNTIME_KERNEL_H_

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/stored_node.h"
#include "tensorflow/lite/core/c/common.h"

namespace tflite_builder {

using Shape = std::vector<int>;

// A node of a running graph. Its operands fit one of its kernel's forms, so their number and types
// need no check. Their shapes and values do.
class Node {
 public:
  Node(TfLiteContext* context, TfLiteNode* node) : context_(context), node_(node) {}

  int input_count() const { return node_->inputs->size; }
  int output_count() const { return node_->outputs->size; }

  // The graph's tensors move when one is added, so do not keep these from Prepare until Run.
  const TfLiteTensor& input(int position) const { return tensor(node_->inputs->data[position]); }
  TfLiteTensor& output(int position = 0) const { return tensor(node_->outputs->data[position]); }
  TfLiteTensor& tensor(int index) const { return context_->tensors[index]; }

  const TfLiteTensor* optional_input(int position) const {
    const bool given = position < input_count() && node_->inputs->data[position] >= 0;
    return given ? &input(position) : nullptr;
  }

  // Returns the options of an op that the tree knows, as it parsed them.
  template <typename Options>
  const Options& options() const {
    return *static_cast<const Options*>(node_->builtin_data);
  }

  TfLiteStatus Resize(TfLiteTensor& tensor, const Shape& shape) const;

  // Reports an error to the program, and returns kTfLiteError.
  template <typename... Arguments>
  TfLiteStatus Fail(const char* format, Arguments... arguments) const {
    context_->ReportError(context_, format, arguments...);
    return kTfLiteError;
  }

  TfLiteContext* context() const { return context_; }
  TfLiteNode* c_node() const { return node_; }

 private:
  TfLiteContext* context_;
  TfLiteNode* node_;
};

// Each node has an object of its kernel's class. The constructor may take the `const StoredNode&`
// of a built-in op, or the `std::string_view` of a custom op's options.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // Return false if the outputs' shapes depend on values that are not known yet. Prepare is then
  // called just before each Run.
  virtual bool CanSizeOutputsEarly(Node) const { return true; }

  // Checks the inputs' shapes, and sizes the outputs. It is called again whenever a shape changes.
  virtual TfLiteStatus Prepare(Node node) = 0;

  // Fills the outputs. It is not called if they are all empty.
  virtual TfLiteStatus Run(Node node) = 0;

  // The delegate learns from the rest what the tree does not load of a node.

  struct WeightBlocks {
    // Regular blocks are runs of one row, with no zero points.
    bool are_irregular = false;
    int scales_tensor = kTfLiteOptionalTensor;
    int size = 0;
  };
  virtual WeightBlocks weight_blocks() const { return {}; }

  // Returns the subgraph that does the node's work in every run, or 0 if there is none.
  virtual int decomposition() const { return 0; }
};

// Tells whether a registration is one from RegistrationOf.
bool IsOurKernel(const TfLiteRegistration& registration);

namespace internal {

TfLiteRegistration MakeRegistration(void* (*init)(TfLiteContext*, const char*, std::size_t));

// Returns the kernel of a node. That of a damaged node is null, and fails to prepare.
template <typename OurKernel>
void* Construct(TfLiteContext*, const char* data, std::size_t size) {
  Kernel* kernel;
  if constexpr (std::is_constructible_v<OurKernel, const StoredNode&>) {
    // patches/tensorflow/choose_kernels.patch passes this in place of the parsed options.
    const auto& stored = *reinterpret_cast<const StoredNode*>(data);
    kernel = new OurKernel(stored);
    if (stored.damaged()) {
      delete kernel;
      return nullptr;
    }
  } else if constexpr (std::is_constructible_v<OurKernel, std::string_view>) {
    kernel = new OurKernel(std::string_view(data, size));
  } else {
    kernel = new OurKernel();
  }
  return kernel;
}

}  // namespace internal

template <typename OurKernel>
TfLiteRegistration* RegistrationOf() {
  static TfLiteRegistration registration = internal::MakeRegistration(internal::Construct<OurKernel>);
  return &registration;
}

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_RUNTIME_KERNEL_H_
