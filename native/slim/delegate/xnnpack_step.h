// A step in which XNNPACK runs some neighbouring operations.
#ifndef TFLITE_BUILDER_DELEGATE_XNNPACK_STEP_H_
#define TFLITE_BUILDER_DELEGATE_XNNPACK_STEP_H_

#include <vector>

#include "delegate/operation.h"
#include "delegate/settings.h"

namespace tflite_builder::delegate {

// Its inputs are all the values that XNNPACK shares with us, whether it reads or writes them.
class XnnpackStep : public Step {
 public:
  explicit XnnpackStep(const Settings& settings);
  ~XnnpackStep() override;

  // XNNPACK's modes pay only if they span many operations. Otherwise each has a step of its own,
  // so that all values share one arena and a profile shows each operation.
  bool CanAdd(const XnnpackOperation& operation) const;
  void Add(XnnpackOperation& operation);

  Needs Plan() override;
  bool Prepare(char* kept) override;
  bool Run(const vector::Workers& workers, char* scratch) override;

 private:
  uint32_t ModesFor(const Operation& operation) const;
  bool IsShared(const Value& value) const;
  bool CreateRuntime(uint32_t modes);

  const Settings& settings_;
  std::vector<Operation*> operations_;
  int64_t multiplications_ = 0;
  xnn_runtime_t runtime_ = nullptr;
  bool is_reshaped_ = false;
  std::vector<xnn_external_value> places_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_XNNPACK_STEP_H_
