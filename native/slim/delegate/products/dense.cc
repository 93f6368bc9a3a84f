#include "delegate/products/products.h"
#include "delegate/products/weighted_step.h"

namespace tflite_builder::delegate {
namespace {

class Dense : public ProductStep {
 public:
  Dense(Value* input, const Weights& weights, Limits limits, Value* output)
      : ProductStep("Fully connected", input, weights, limits, output) {}

  Needs Plan() override {
    vector::ProductInput& input = product_.input;
    input.run_length = weights_.block_scales ? weights_.block_size : weights_.depth();
    input.runs = weights_.depth() / input.run_length;
    for (int run = 0; run < input.runs; ++run)
      run_offsets_.push_back(run * input.run_length * kernels_.input_value_size);
    input.run_offsets = run_offsets_.data();
    input.row_stride = weights_.depth() * kernels_.input_value_size;
    if (weights_.arithmetic == kFloat32) return PlanProduct(0);

    input.row_stride = vector::RoundUp(input.row_stride, vector::Buffer::kAlignment);
    row_scales_.resize(input.rows);
    row_zeros_.resize(input.rows);
    input.row_scales = row_scales_.data();
    input.row_zeros = row_zeros_.data();
    return PlanProduct(input.rows * input.row_stride);
  }

  bool Run(const vector::Workers& workers, char* scratch) override {
    if (weights_.arithmetic == kFloat32) {
      product_.input.values = inputs[kInput]->bytes;
    } else {
      workers.Share(product_.input.rows, weights_.depth() / 2, [&](vector::Range rows, char*) {
        for (int64_t row = rows.first; row < rows.end; ++row)
          ConvertRow(row, scratch + row * product_.input.row_stride);
      });
      product_.input.values = scratch;
      product_.input.zero = row_zeros_[0];
    }
    RunProduct(workers);
    return true;
  }

 private:
  void ConvertRow(int64_t row, char* converted) {
    const Value& input = *inputs[kInput];
    const int64_t depth = product_.depth();
    if (input.is_float()) {
      kernels_.quantize(input.values<float>() + row * depth, depth, converted, row_scales_[row],
                        row_zeros_[row]);
    } else {
      row_zeros_[row] = kernels_.convert(vector::Number::kInt8, input.zero_point,
                                         input.bytes + row * depth, depth, converted);
    }
  }

  std::vector<int64_t> run_offsets_;
  std::vector<float> row_scales_;
  std::vector<int32_t> row_zeros_;
};

}  // namespace

bool AddOwnDense(const ModelNode& node, const Weights& weights, Limits limits) {
  if (!node.uses_own_products() || !ProductStep::Has(weights.arithmetic)) return false;
  node.graph().Append<Dense>(node.input(0), weights, limits, node.output());
  return true;
}

}  // namespace tflite_builder::delegate
