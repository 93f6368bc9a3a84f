// The sanitized runtime has this at the top of runtime/kernel.cc, and calls its kernels through it.
//
// Tensors lie side by side in an arena or in the model, where the address sanitizer cannot tell one
// from the next. So each gets a block of its own, of exactly its size.
#include <climits>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string_view>

#include "runtime/kernel.h"

namespace tflite_builder {
namespace {

void* CopyOf(const TfLiteTensor& tensor) {
  return std::memcpy(std::malloc(tensor.bytes), tensor.data.data, tensor.bytes);
}

// The suite asks for each of these once, to see that the sanitizers notice.
void CommitRequestedFault(Node node) {
  const char* requested = std::getenv("CONFORMANCE_FAULT");
  const std::string_view fault = requested ? requested : "";
  volatile int sink = INT_MAX;
  if (fault == "address") sink = node.input(0).data.raw[node.input(0).bytes];
  if (fault == "undefined") sink = sink + 1;
}

// A kernel may keep a pointer to a constant, so these copies are never freed.
TfLiteStatus PrepareApart(Kernel& kernel, Node node) {
  static auto& copies = *new std::set<void*>;
  for (std::size_t index = 0; index < node.context()->tensors_size; ++index) {
    TfLiteTensor& tensor = node.tensor(index);
    if (tensor.allocation_type != kTfLiteMmapRo || !tensor.data.data) continue;
    if (copies.count(tensor.data.data) == 0) tensor.data.data = CopyOf(tensor);
    copies.insert(tensor.data.data);
  }
  return kernel.Prepare(node);
}

TfLiteStatus RunApart(Kernel& kernel, Node node) {
  std::map<int, void*> homes;
  for (const TfLiteIntArray* operands : {node.c_node()->inputs, node.c_node()->outputs}) {
    for (int position = 0; position < operands->size; ++position) {
      const int index = operands->data[position];
      if (index < 0 || homes.count(index) > 0) continue;
      TfLiteTensor& tensor = node.tensor(index);
      const bool is_apart =
          tensor.allocation_type == kTfLiteMmapRo || tensor.allocation_type == kTfLiteDynamic;
      if (is_apart || !tensor.data.data) continue;
      homes[index] = tensor.data.data;
      tensor.data.data = CopyOf(tensor);
    }
  }
  CommitRequestedFault(node);
  const TfLiteStatus status = kernel.Run(node);
  for (const auto& [index, home] : homes) {
    TfLiteTensor& tensor = node.tensor(index);
    std::memcpy(home, tensor.data.data, tensor.bytes);
    std::free(tensor.data.data);
    tensor.data.data = home;
  }
  return status;
}

}  // namespace
}  // namespace tflite_builder
