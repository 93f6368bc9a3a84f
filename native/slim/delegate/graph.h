// The operations of one partition, in the order in which they run.
#ifndef TFLITE_BUILDER_DELEGATE_GRAPH_H_
#define TFLITE_BUILDER_DELEGATE_GRAPH_H_

#include <memory>
#include <utility>
#include <vector>

#include "delegate/operation.h"

namespace tflite_builder::delegate {

class Graph {
 public:
  Graph();
  ~Graph();

  Value* NewValue(TfLiteType type, Shape shape);

  // Returns a value of another shape, whose bytes stand for the same numbers.
  Value* NewValueLike(const Value& other, Shape shape);

  // Makes an operation that has no place in the order yet.
  template <typename Made, typename... Arguments>
  Made& New(Arguments&&... arguments) {
    auto* made = new Made(std::forward<Arguments>(arguments)...);
    Own(made);
    return *made;
  }

  template <typename Made, typename... Arguments>
  Made& Append(Arguments&&... arguments) {
    Made& made = New<Made>(std::forward<Arguments>(arguments)...);
    Insert(made, /*before=*/nullptr);
    return made;
  }

  // An operation whose output already has a producer replaces that one.
  void Insert(Operation& operation, const Operation* before);
  void Replace(Operation& replacement) { Insert(replacement, replacement.output->producer); }

  // Lets `maker` produce the output of `follower`, whose work it has taken over.
  void Merge(Operation& maker, Operation& follower);

  // Each of these changes drops the operations whose outputs nothing reads any more.
  void SetInput(Operation& operation, int position, Value* input);
  void DropUnread();

  const std::vector<Operation*>& order() const { return order_; }
  const std::vector<std::unique_ptr<Value>>& values() const { return values_; }

 private:
  void Own(Operation* operation);
  void Drop(Operation& operation);
  void ForgetReader(Value* value);

  std::vector<std::unique_ptr<Value>> values_;
  std::vector<std::unique_ptr<Operation>> operations_;
  std::vector<Operation*> order_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_GRAPH_H_
