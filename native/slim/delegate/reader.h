// Reads the nodes of one of the interpreter's subgraphs into a Graph.
#ifndef TFLITE_BUILDER_DELEGATE_READER_H_
#define TFLITE_BUILDER_DELEGATE_READER_H_

#include <vector>

#include "delegate/graph.h"
#include "delegate/settings.h"

namespace tflite {
class Subgraph;
}

namespace tflite_builder::delegate {

class Reader {
 public:
  Reader(tflite::Subgraph& subgraph, Graph& graph, const Settings& settings);

  // Adds the operations that do a node's work. If it returns false, the graph is of no more use
  // than to try other nodes.
  bool Read(int node_index);

  // Tells whether the node only unpacks a constant. Whatever reads its output unpacks that itself.
  bool Unpacks(int node_index) const;

  // Returns null for an index of no tensor.
  Value* ValueOf(int tensor_index);

  // Lets a value of the calling subgraph stand for an input of this one.
  void Pass(int tensor_index, Value* argument) { values_[tensor_index] = argument; }

  tflite::Subgraph& subgraph() const { return subgraph_; }
  Graph& graph() const { return graph_; }
  const Settings& settings() const { return settings_; }

  // These subgraphs have become part of the graph, so they need no delegate of their own.
  std::vector<int> inlined_subgraphs;

 private:
  Value* NewValueOf(int tensor_index);
  bool HasUsableOperands(const TfLiteNode& node);

  tflite::Subgraph& subgraph_;
  Graph& graph_;
  const Settings& settings_;
  // These have an entry for each tensor.
  std::vector<Value*> values_;
  std::vector<int> unpacking_nodes_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_READER_H_
