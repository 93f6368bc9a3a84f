// The base of the kernels that run other subgraphs of their model.
#ifndef TFLITE_BUILDER_KERNELS_STABLEHLO_CALLER_H_
#define TFLITE_BUILDER_KERNELS_STABLEHLO_CALLER_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/kernel.h"
#include "tensorflow/lite/core/subgraph.h"

namespace tflite_builder::kernels {

// The tree's BuiltinOperator lacks these.
enum StablehloOp {
  kStablehloAdd = 163,
  kStablehloMultiply = 165,
  kStablehloMaximum = 166,
  kStablehloAnd = 176,
  kStablehloMinimum = 181,
  kStablehloScatter = 190,
  kStablehloReduceWindow = 198,
  kStablehloComposite = 206,
  kStablehloCase = 209,
};

// Tells whether a node fitted no form, and so has the kernel that only gives an error.
bool IsRefused(const TfLiteRegistration& registration);

class Caller : public Kernel {
 public:
  explicit Caller(std::vector<int32_t> callees) : callees_(std::move(callees)) {}

  // Returns the numbers of the subgraphs that the node may run.
  const std::vector<int32_t>& callees() const { return callees_; }

 protected:
  // Checks that the callees exist, and that no chain of calls from them is endless or too long.
  TfLiteStatus CheckCallees(Node node) const;

  tflite::Subgraph& callee(Node node, int position) const;

 private:
  const std::vector<int32_t> callees_;
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_STABLEHLO_CALLER_H_
