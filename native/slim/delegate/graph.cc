#include "delegate/graph.h"

#include <algorithm>

namespace tflite_builder::delegate {

Operation::Operation(const char* name, std::initializer_list<Value*> inputs, Value* output)
    : name(name), inputs(inputs), output(output) {}

Operation::~Operation() = default;

Graph::Graph() = default;
Graph::~Graph() = default;

Value* Graph::NewValue(TfLiteType type, Shape shape) {
  return values_.emplace_back(new Value(type, std::move(shape))).get();
}

Value* Graph::NewValueLike(const Value& other, Shape shape) {
  Value* value = NewValue(other.type, std::move(shape));
  value->scale = other.scale;
  value->zero_point = other.zero_point;
  value->quantization = other.quantization;
  return value;
}

void Graph::Own(Operation* operation) { operations_.emplace_back(operation); }

void Graph::Insert(Operation& operation, const Operation* before) {
  order_.insert(before ? std::find(order_.begin(), order_.end(), before) : order_.end(),
                &operation);
  for (Value* input : operation.inputs) {
    if (input) ++input->readers;
  }
  if (Operation* replaced = operation.output->producer) Drop(*replaced);
  operation.output->producer = &operation;
}

void Graph::Merge(Operation& maker, Operation& follower) {
  // The maker takes the follower's place, since it may now need a value that comes between them.
  order_.erase(std::find(order_.begin(), order_.end(), &maker));
  *std::find(order_.begin(), order_.end(), &follower) = &maker;
  maker.output->producer = nullptr;
  maker.output = follower.output;
  maker.output->producer = &maker;
  for (Value* input : follower.inputs) ForgetReader(input);
}

void Graph::SetInput(Operation& operation, int position, Value* input) {
  ++input->readers;
  ForgetReader(std::exchange(operation.inputs[position], input));
}

void Graph::DropUnread() {
  for (const auto& value : values_) {
    if (value->producer && value->readers == 0) Drop(*value->producer);
  }
}

void Graph::Drop(Operation& operation) {
  // A chain of unread operations can be as long as the model, which is too deep for recursion.
  std::vector<Operation*> unread = {&operation};
  while (!unread.empty()) {
    Operation* dropped = unread.back();
    unread.pop_back();
    order_.erase(std::find(order_.begin(), order_.end(), dropped));
    dropped->output->producer = nullptr;
    for (Value* input : dropped->inputs) {
      if (input && --input->readers == 0 && input->producer) unread.push_back(input->producer);
    }
  }
}

void Graph::ForgetReader(Value* value) {
  if (value && --value->readers == 0 && value->producer) Drop(*value->producer);
}

}  // namespace tflite_builder::delegate
