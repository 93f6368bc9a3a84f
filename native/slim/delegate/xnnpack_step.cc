#include "delegate/xnnpack_step.h"

#include <algorithm>

#include "delegate/xnnpack_graph.h"

namespace tflite_builder::delegate {
namespace {

// XNNPACK shares out even the least work, which takes longer than to do it alone.
constexpr int64_t kLeastWorkForThreads = 32 << 10;

}  // namespace

XnnpackStep::XnnpackStep(const Settings& settings)
    : Step(nullptr, {}, nullptr), settings_(settings) {}

XnnpackStep::~XnnpackStep() { xnn_delete_runtime(runtime_); }

uint32_t XnnpackStep::ModesFor(const Operation& operation) const {
  return operation.inputs[0]->is_float() && operation.output->is_float() ? settings_.xnnpack_modes
                                                                         : 0;
}

bool XnnpackStep::CanAdd(const XnnpackOperation& operation) const {
  return ModesFor(*operations_.back()) != 0 && ModesFor(operation) != 0;
}

void XnnpackStep::Add(XnnpackOperation& operation) {
  name = operations_.empty() ? operation.name : "Half-precision or sparse operations";
  operations_.push_back(&operation);
  multiplications_ += operation.output->count() * operation.depth;
}

bool XnnpackStep::IsShared(const Value& value) const {
  bool is_written_here = false;
  int readers_here = 0;
  for (const Operation* operation : operations_) {
    is_written_here |= operation->output == &value;
    readers_here += std::count(operation->inputs.begin(), operation->inputs.end(), &value);
  }
  return !is_written_here || readers_here < value.readers;
}

Step::Needs XnnpackStep::Plan() {
  const auto note = [this](Value* value) {
    if (!value || value->is_constant() || !IsShared(*value)) return;
    if (std::find(inputs.begin(), inputs.end(), value) == inputs.end()) inputs.push_back(value);
  };
  for (const Operation* operation : operations_) {
    for (Value* input : operation->inputs) note(input);
    note(operation->output);
  }
  places_.resize(inputs.size());
  return {};
}

bool XnnpackStep::Prepare(char*) {
  // A processor or an operation may lack half precision, and full precision is never wrong.
  const uint32_t modes = ModesFor(*operations_.front());
  if (!CreateRuntime(modes) && (modes == 0 || !CreateRuntime(0))) return false;
  for (const Operation* operation : operations_) {
    for (Value* input : operation->inputs) {
      if (input && input->is_constant()) input->Release();
    }
  }
  // XNNPACK goes no further until the program has finalised its cache of weights.
  if (settings_.weights_cache) return true;
  return is_reshaped_ = xnn_reshape_runtime(runtime_) == xnn_status_success;
}

bool XnnpackStep::CreateRuntime(uint32_t modes) {
  XnnpackGraph graph(inputs);
  for (Operation* operation : operations_) {
    if (graph.has_failed()) return false;
    graph.DefineOutput(operation->output);
    static_cast<XnnpackOperation*>(operation)->Define(graph);
  }
  if (graph.has_failed()) return false;
  const pthreadpool_t pool = multiplications_ >= kLeastWorkForThreads ? settings_.pool : nullptr;
  return xnn_create_runtime_v4(graph.subgraph(), settings_.weights_cache, settings_.workspace, pool,
                               modes, &runtime_) == xnn_status_success;
}

bool XnnpackStep::Run(const vector::Workers&, char*) {
  if (!is_reshaped_ && xnn_reshape_runtime(runtime_) != xnn_status_success) return false;
  is_reshaped_ = true;
  bool has_moved = false;
  for (uint32_t id = 0; id < inputs.size(); ++id) {
    has_moved |= places_[id].data != inputs[id]->bytes;
    places_[id] = {id, inputs[id]->bytes};
  }
  if (has_moved &&
      xnn_setup_runtime_v2(runtime_, places_.size(), places_.data()) != xnn_status_success) {
    return false;
  }
  return xnn_invoke_runtime(runtime_) == xnn_status_success;
}

}  // namespace tflite_builder::delegate
