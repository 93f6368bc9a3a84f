// Computes softmax(scale * queries * keys + mask) * values for each head.
//
// A few queries are taken through all of that at a time, so their scores never leave the cache.
#ifndef TFLITE_BUILDER_DELEGATE_STEPS_ATTENTION_H_
#define TFLITE_BUILDER_DELEGATE_STEPS_ATTENTION_H_

#include "delegate/steps/matrix_product.h"

namespace tflite_builder::delegate {

class Attention : public Step {
 public:
  // The mask may be null.
  enum Input { kQueries, kKeys, kValues, kMask };

  struct Operands {
    Matrices queries;
    Matrices keys;  // A key is a column.
    Matrices values;
    float scale;
    Layout mask;  // This leads from each score to its mask.
  };

  // The output's axes are sequence, query, head and feature, which is what the next layer reads.
  Attention(std::initializer_list<Value*> inputs, const Operands& operands, Value* output);

  Needs Plan() override;
  bool Run(const vector::Workers& workers, char* scratch) override;

 private:
  // These two products serve one head.
  struct Head {
    vector::Product scoring;
    vector::Product mixing;
  };

  Head HeadOf(int64_t matrix) const;
  void Attend(Head head, int64_t matrix, vector::Range queries, char* scratch) const;

  const Operands operands_;
  const vector::ProductKernels kernels_;
  // A worker's scratch memory has the keys' panels, then the values' panels, and then the scores.
  int64_t value_panels_offset_ = 0;
  int64_t scores_offset_ = 0;
  int64_t scores_stride_ = 0;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_STEPS_ATTENTION_H_
