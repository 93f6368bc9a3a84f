// Makes one move of several. Transposes that cancel become a reshape, which needs no copy.
#include "delegate/graph.h"
#include "delegate/steps/move.h"

namespace tflite_builder::delegate {
namespace {

Move* MoveThatMakes(const Value& value) {
  return value.producer && value.producer->kind == Kind::kMove ? static_cast<Move*>(value.producer)
                                                               : nullptr;
}

void SkipEarlierMove(Graph& graph, Move& move) {
  const Move* earlier = MoveThatMakes(*move.inputs[0]);
  if (!earlier) return;
  const std::optional<Layout> layout = move.layout.Through(earlier->layout);
  if (!layout) return;
  // A part of a copy that is made anyway costs nothing.
  if (move.layout.is_one_run() && !layout->is_one_run() && earlier->output->readers > 1) return;
  move.layout = *layout;
  graph.SetInput(move, 0, earlier->inputs[0]);
}

// A function of single values does not care how they are ordered.
void CancelAroundFunction(Graph& graph, Move& move) {
  Value* result = move.inputs[0];
  Operation* function = result->producer;
  if (!function || !function->is_positionwise || result->readers > 1) return;
  const Move* earlier = MoveThatMakes(*function->inputs[0]);
  if (!earlier || !function->inputs[0]->HasEncodingOf(*earlier->inputs[0])) return;
  Value* original = earlier->inputs[0];
  const std::optional<Layout> layout = move.layout.Through(earlier->layout);
  const bool cancels = layout && layout->is_one_run() && move.output->count() == original->count();
  // The function's operands keep their rank, which XNNPACK limits.
  if (!cancels || original->rank() > result->rank()) return;
  move.layout = *layout;
  result->shape = original->shape;
  graph.SetInput(*function, 0, original);
}

}  // namespace

void JoinMoves(Graph& graph, Operation& last) {
  if (last.kind != Kind::kMove) return;
  SkipEarlierMove(graph, static_cast<Move&>(last));
  CancelAroundFunction(graph, static_cast<Move&>(last));
}

}  // namespace tflite_builder::delegate
