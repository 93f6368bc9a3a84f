// Lets the operation before a ReLU clamp its own results.
#include <algorithm>

#include "delegate/epilogue.h"
#include "delegate/graph.h"

namespace tflite_builder::delegate {

void FuseClamp(Graph& graph, Operation& last) {
  if (last.kind != Kind::kClamp || last.inputs[0]->readers > 1) return;
  Operation* maker = last.inputs[0]->producer;
  if (!maker || !maker->limits) return;
  // All the limits that a model can state have the numbers from 0 to 1 in common. A quantised
  // tensor may not tell those apart, and XNNPACK refuses limits that are equal.
  if (maker->has_limits() && !last.output->is_float()) return;
  maker->limits = {std::max(maker->limits->lowest, last.limits->lowest),
                   std::min(maker->limits->highest, last.limits->highest)};
  graph.Merge(*maker, last);
}

}  // namespace tflite_builder::delegate
