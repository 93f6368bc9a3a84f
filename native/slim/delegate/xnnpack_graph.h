// An XNNPACK subgraph, while operations define themselves in it.
#ifndef TFLITE_BUILDER_DELEGATE_XNNPACK_GRAPH_H_
#define TFLITE_BUILDER_DELEGATE_XNNPACK_GRAPH_H_

#include <vector>

#include "delegate/operation.h"
#include "xnnpack.h"

namespace tflite_builder::delegate {

// XNNPACK's functions take a shape in this form.
struct XnnpackShape {
  explicit XnnpackShape(const Shape& shape);

  std::size_t rank;
  std::size_t sizes[XNN_MAX_TENSOR_DIMS];
};

class XnnpackGraph {
 public:
  // These values lie in our memory, and have their positions as IDs.
  explicit XnnpackGraph(const std::vector<Value*>& shared);
  ~XnnpackGraph();

  xnn_subgraph_t subgraph() const { return subgraph_; }

  // Returns the ID of a value, which is defined when it is first named. A constant is pinned.
  uint32_t IdOf(Value* value);

  // Defines a tensor that is like `value`. If it has data, that must last as long as this graph.
  uint32_t Define(const Value& value, const void* data, uint32_t id = XNN_INVALID_VALUE_ID,
                  uint32_t flags = 0);

  // Returns memory that lasts as long as this graph, for what XNNPACK copies.
  template <typename Number>
  Number* Allocate(int64_t count) {
    return reinterpret_cast<Number*>(
        buffers_.emplace_back(count * sizeof(Number) + XNN_EXTRA_BYTES).data());
  }

  // Takes the status of each call to XNNPACK, so that one test at the end is enough.
  void Check(xnn_status status) { has_failed_ |= status != xnn_status_success; }
  bool has_failed() const { return has_failed_; }

  // Defines an operation's output ahead of the operation, so that it is known to be written here.
  void DefineOutput(Value* output) { IdOf(output, XNN_VALUE_FLAG_EXTERNAL_OUTPUT); }

 private:
  uint32_t IdOf(Value* value, uint32_t flag_if_shared);

  struct Defined {
    const Value* value;
    uint32_t id;
  };

  const std::vector<Value*>& shared_;
  xnn_subgraph_t subgraph_ = nullptr;
  std::vector<Defined> defined_;
  std::vector<std::vector<char>> buffers_;
  bool has_failed_ = false;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_XNNPACK_GRAPH_H_
