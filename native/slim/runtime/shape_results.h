// Exporters compute a tensor's new shape from the shapes of others, with a few small ops. Unless
// those run while the graph is prepared, the tensor counts as dynamic, and no delegate is applied.
#ifndef TFLITE_BUILDER_RUNTIME_SHAPE_RESULTS_H_
#define TFLITE_BUILDER_RUNTIME_SHAPE_RESULTS_H_

#include "tensorflow/lite/core/subgraph.h"

namespace tflite_builder {

// Gives memory of their own to the outputs of a prepared node that only computes on shapes.
// Returns true if the node is of that kind, and must now be run.
bool KeepShapeResults(tflite::Subgraph& subgraph, const TfLiteNode& node, int op);

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_RUNTIME_SHAPE_RESULTS_H_
