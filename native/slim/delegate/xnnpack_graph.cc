#include "delegate/xnnpack_graph.h"

#include <algorithm>

namespace tflite_builder::delegate {

XnnpackShape::XnnpackShape(const Shape& shape) : rank(shape.size()) {
  std::copy(shape.begin(), shape.end(), sizes);
}

XnnpackGraph::XnnpackGraph(const std::vector<Value*>& shared) : shared_(shared) {
  Check(xnn_create_subgraph(shared.size(), /*flags=*/0, &subgraph_));
}

XnnpackGraph::~XnnpackGraph() { xnn_delete_subgraph(subgraph_); }

uint32_t XnnpackGraph::IdOf(Value* value) { return IdOf(value, XNN_VALUE_FLAG_EXTERNAL_INPUT); }

uint32_t XnnpackGraph::IdOf(Value* value, uint32_t flag_if_shared) {
  if (!value) return XNN_INVALID_VALUE_ID;
  for (const Defined& defined : defined_) {
    if (defined.value == value) return defined.id;
  }
  uint32_t id;
  if (const auto place = std::find(shared_.begin(), shared_.end(), value); place != shared_.end()) {
    id = Define(*value, nullptr, place - shared_.begin(), flag_if_shared);
  } else if (value->is_constant()) {
    value->Pin();
    id = Define(*value, value->bytes);
  } else {
    id = Define(*value, nullptr);
  }
  defined_.push_back({value, id});
  return id;
}

uint32_t XnnpackGraph::Define(const Value& value, const void* data, uint32_t id, uint32_t flags) {
  const XnnpackShape shape(value.shape);
  if (value.is_float()) {
    Check(xnn_define_tensor_value(subgraph_, xnn_datatype_fp32, shape.rank, shape.sizes, data, id,
                                  flags, &id));
  } else {
    const xnn_datatype type = value.type == kTfLiteInt8 ? xnn_datatype_qint8 : xnn_datatype_quint8;
    Check(xnn_define_quantized_tensor_value(subgraph_, type, value.zero_point, value.scale,
                                            shape.rank, shape.sizes, data, id, flags, &id));
  }
  return id;
}

}  // namespace tflite_builder::delegate
