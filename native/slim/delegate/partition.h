// Some nodes of a subgraph, which the interpreter runs as one.
#ifndef TFLITE_BUILDER_DELEGATE_PARTITION_H_
#define TFLITE_BUILDER_DELEGATE_PARTITION_H_

#include <mutex>
#include <vector>

#include "delegate/graph.h"
#include "delegate/settings.h"

namespace tflite_builder::delegate {

// One partition runs at a time, so all those of a delegate work in the same memory.
struct Workshop {
  std::mutex in_use;
  vector::Workers workers;
  vector::Buffer arena;
};

class Partition {
 public:
  Partition(const Settings& settings, Workshop& workshop)
      : settings_(settings), workshop_(workshop) {}

  // Returns false if memory runs out, or XNNPACK refuses an operation.
  bool Build(TfLiteContext& context, const TfLiteDelegateParams& nodes);

  TfLiteStatus Run(TfLiteContext& context);

 private:
  struct PlannedStep {
    Step* step;
    int64_t kept_offset;
    int64_t scratch_offset;
  };

  bool Read(TfLiteContext& context, const TfLiteDelegateParams& nodes);
  void ApplyRewrites();
  void ListSteps();
  bool PlanMemory();
  bool PrepareSteps();
  void FindValues(const TfLiteContext& context);

  const Settings settings_;
  Workshop& workshop_;
  Graph graph_;
  std::vector<PlannedStep> steps_;
  vector::Buffer kept_;
  // These values can lie elsewhere in each run. One that lies in another comes after that one.
  std::vector<Value*> moving_values_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_PARTITION_H_
