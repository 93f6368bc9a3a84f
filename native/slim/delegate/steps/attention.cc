#include "delegate/steps/attention.h"

#include <algorithm>

#include "vector/rows.h"

namespace tflite_builder::delegate {
namespace {

// This is a whole number of tiles in every instruction set.
constexpr int64_t kQueriesAtOnce = 24;

constexpr int kHeadAxis = 2;

}  // namespace

Attention::Attention(std::initializer_list<Value*> inputs, const Operands& operands, Value* output)
    : Step("Attention", inputs, output),
      operands_(operands),
      kernels_(FOR_THIS_PROCESSOR(vector::FloatProduct)()) {}

Step::Needs Attention::Plan() {
  const auto panels_size = [this](const Matrices& matrices) {
    vector::Product sizes;
    sizes.input.run_length = matrices.rows;
    sizes.weights.units = matrices.columns;
    return SizeOfAllPanels(kernels_, sizes);
  };
  value_panels_offset_ = panels_size(operands_.keys);
  scores_offset_ = value_panels_offset_ + panels_size(operands_.values);
  // An odd number of cache lines keeps the rows of a tile from competing for the same ones.
  constexpr int kLine = vector::Buffer::kAlignment / sizeof(float);
  scores_stride_ = (vector::DivideRoundingUp(operands_.keys.columns, kLine) | 1) * kLine;
  return {0, 0, scores_offset_ + kQueriesAtOnce * scores_stride_ * int64_t{sizeof(float)}};
}

Attention::Head Attention::HeadOf(int64_t matrix) const {
  Head head;
  head.scoring.input = operands_.queries.AsInput(*inputs[kQueries], matrix);
  head.scoring.weights = operands_.keys.AsWeights(*inputs[kKeys], matrix);
  head.scoring.output.row_stride = scores_stride_;
  head.mixing.input.row_stride = scores_stride_ * sizeof(float);
  head.mixing.input.run_length = operands_.keys.columns;
  head.mixing.weights = operands_.values.AsWeights(*inputs[kValues], matrix);

  const int64_t heads = output->shape[kHeadAxis];
  const int64_t features = output->width();
  head.mixing.output.row_stride = heads * features;
  head.mixing.output.values =
      output->values<float>() +
      (matrix / heads * operands_.queries.rows * heads + matrix % heads) * features;
  return head;
}

void Attention::Attend(Head head, int64_t matrix, vector::Range queries, char* scratch) const {
  const int64_t keys = operands_.keys.columns;
  float* scores = reinterpret_cast<float*>(scratch + scores_offset_);
  head.scoring.input.values += queries.first * head.scoring.input.row_stride;
  head.scoring.output.values = scores;
  head.scoring.input.rows = head.mixing.input.rows = queries.size();
  kernels_.multiply(head.scoring, {0, queries.size()}, {0, keys}, scratch);

  const auto softmax = FOR_THIS_PROCESSOR(vector::Softmax);
  for (int64_t query = queries.first; query < queries.end; ++query) {
    const int64_t first_score = (matrix * operands_.queries.rows + query) * keys;
    const float* mask =
        inputs[kMask] ? inputs[kMask]->values<float>() + operands_.mask.PositionOf(first_score)
                      : nullptr;
    float* row = scores + (query - queries.first) * scores_stride_;
    softmax(row, keys, operands_.scale, mask, row);
  }

  vector::ProductOutput& results = head.mixing.output;
  results.values = static_cast<float*>(results.values) + queries.first * results.row_stride;
  head.mixing.input.values = reinterpret_cast<const char*>(scores);
  kernels_.multiply(head.mixing, {0, queries.size()}, {0, output->width()}, scratch);
}

bool Attention::Run(const vector::Workers& workers, char*) {
  const Matrices& queries = operands_.queries;
  const int64_t blocks_per_head = vector::DivideRoundingUp(queries.rows, kQueriesAtOnce);
  // Even a single query must wait for all the keys and values to come from memory.
  const int64_t rows =
      std::clamp<int64_t>(queries.rows, vector::kMultipliesPerCycle / 2, kQueriesAtOnce);
  const int64_t cycles_each = rows * operands_.keys.columns * (queries.columns + output->width()) /
                              vector::kMultipliesPerCycle;

  workers.Share(
      queries.count * blocks_per_head, cycles_each, [&](vector::Range blocks, char* scratch) {
        Head head;
        for (int64_t block = blocks.first; block < blocks.end; ++block) {
          const int64_t matrix = block / blocks_per_head;
          const int64_t first = block % blocks_per_head * kQueriesAtOnce;
          if (first == 0 || block == blocks.first) head = HeadOf(matrix);
          if (!head.scoring.weights.panels && queries.rows > vector::kMostRowsWithoutPanels) {
            PackAllPanels(kernels_, head.scoring, scratch);
            PackAllPanels(kernels_, head.mixing, scratch + value_panels_offset_);
            head.scoring.weights.panels = scratch;
            head.mixing.weights.panels = scratch + value_panels_offset_;
          }
          Attend(head, matrix, {first, std::min(first + kQueriesAtOnce, queries.rows)}, scratch);
        }
      });
  return true;
}

}  // namespace tflite_builder::delegate
