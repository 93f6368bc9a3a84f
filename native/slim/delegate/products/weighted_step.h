// The base of the steps in which our own loops multiply an input by weights.
#ifndef TFLITE_BUILDER_DELEGATE_PRODUCTS_WEIGHTED_STEP_H_
#define TFLITE_BUILDER_DELEGATE_PRODUCTS_WEIGHTED_STEP_H_

#include <vector>

#include "delegate/epilogue.h"
#include "delegate/weights.h"

namespace tflite_builder::delegate {

class WeightedStep : public Step {
 public:
  WeightedStep(const char* name, Value* input, const Weights& weights, Limits limits,
               Value* output);

  Epilogue* epilogue() override { return output->is_float() ? &epilogue_ : nullptr; }
  bool Prepare(char* kept) override;

 protected:
  // Says where this run's results go, and what is done to them.
  vector::ProductOutput Output() const;

  const Weights weights_;

 private:
  Epilogue epilogue_;
  std::vector<float> scales_;
};

// A step that is one matrix product.
class ProductStep : public WeightedStep {
 public:
  ProductStep(const char* name, Value* input, const Weights& weights, Limits limits, Value* output);

  static bool Has(Arithmetic arithmetic) {
    return OwnProductKernels(arithmetic).multiply != nullptr;
  }

  bool Prepare(char* kept) override;

 protected:
  // Call this once product_.input has its sizes.
  Needs PlanProduct(int64_t scratch_size);
  void RunProduct(const vector::Workers& workers);

  const vector::ProductKernels kernels_;
  vector::Product product_;

 private:
  bool keeps_panels_ = false;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_PRODUCTS_WEIGHTED_STEP_H_
