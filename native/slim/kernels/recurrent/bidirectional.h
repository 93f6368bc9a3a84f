// Runs a recurrent cell over a sequence in each direction.
//
// The tree's bidirectional kernels lose their place in an auxiliary input, and its LSTM does so in
// a merged batch. Ours serve those nodes. They compute in float, whatever the weights' type.
#ifndef TFLITE_BUILDER_KERNELS_RECURRENT_BIDIRECTIONAL_H_
#define TFLITE_BUILDER_KERNELS_RECURRENT_BIDIRECTIONAL_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/support/tensors.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels::recurrent {

enum Direction { kForward, kBackward };

// The sizes that a cell's operands must fit.
struct Sizes {
  int batch;
  int features;
  int aux_features;  // It is -1 if there is no auxiliary input.
};

// What a cell reads and writes in one step of one sequence of the batch.
struct Rows {
  int64_t sequence;
  const float* input;
  const float* aux;
  float* output;
};

// An absent operand has every shape.
inline bool HasShape(const TfLiteTensor* tensor, const Shape& shape) {
  return !tensor || ShapeOf(*tensor) == shape;
}

inline int RowCount(const TfLiteTensor& matrix) {
  return RankOf(matrix) == 2 ? matrix.dims->data[0] : 0;
}

inline bool IsState(const TfLiteTensor& tensor, int batch, int width) {
  return tensor.is_variable && ElementCount(tensor) == int64_t{batch} * width;
}

inline float* StateAt(Node node, int position) {
  return ValuesOf<float>(node.tensor(node.c_node()->inputs->data[position]));
}

// Absent weights are zero. By an old convention, those of type uint8 hold int8 values.
inline float WeightAt(const TfLiteTensor* weights, int64_t index) {
  if (!weights) return 0;
  if (weights->type == kTfLiteFloat32) return ValuesOf<float>(*weights)[index];
  return ValuesOf<int8_t>(*weights)[index] * weights->params.scale;
}

inline float RowTimes(const TfLiteTensor* matrix, int row, const float* vector) {
  const int64_t width = matrix ? matrix->dims->data[1] : 0;
  float sum = 0;
  for (int64_t column = 0; column < width; ++column) {
    sum += WeightAt(matrix, row * width + column) * vector[column];
  }
  return sum;
}

inline float Activate(TfLiteFusedActivation activation, float value) {
  switch (activation) {
    case kTfLiteActRelu:
      return std::max(value, 0.0f);
    case kTfLiteActReluN1To1:
      return std::clamp(value, -1.0f, 1.0f);
    case kTfLiteActRelu6:
      return std::clamp(value, 0.0f, 6.0f);
    case kTfLiteActTanh:
      return std::tanh(value);
    default:
      return value;
  }
}

// A Cell is a view of one direction's operands. It has `Options`, `kAuxInput`, `width()`,
// `weighs_aux()`, `Fits(Sizes)` and `Step(Rows)`.
template <typename Cell>
class Bidirectional : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    const auto& options = node.options<typename Cell::Options>();
    REQUIRE(node, node.output_count() == (options.merge_outputs ? 1 : 2),
            "This op has one output if it merges them, and otherwise two.");
    Shape shape = ShapeOf(node.input(0));
    REQUIRE(node, shape.size() == 3, "A sequence must have three dimensions.");
    const TfLiteTensor* aux = node.optional_input(Cell::kAuxInput);
    const int aux_features = aux && RankOf(*aux) == 3 ? aux->dims->data[2] : -1;
    REQUIRE(node, HasShape(aux, {shape[0], shape[1], aux_features}),
            "The auxiliary input must have the input's batch and length.");

    const int batch = shape[options.time_major ? 1 : 0];
    int64_t merged_width = 0;
    for (const Direction direction : {kForward, kBackward}) {
      const Cell cell(node, direction);
      const int features = SourceOf(node, cell, direction).dims->data[2];
      REQUIRE(node, cell.Fits({batch, features, aux_features}),
              "A cell's weights, biases or states do not fit each other, or the input.");
      merged_width += cell.width();
      REQUIRE(node, merged_width <= INT32_MAX, "The cells are too wide.");
      shape[2] = options.merge_outputs ? merged_width : cell.width();
      TF_LITE_ENSURE_STATUS(node.Resize(OutputOf(node, direction), shape));
    }
    return kTfLiteOk;
  }

  TfLiteStatus Run(Node node) override {
    RunCell(node, kForward);
    RunCell(node, kBackward);
    return kTfLiteOk;
  }

 private:
  // An auxiliary input that has no weights is the backward cell's only input.
  static const TfLiteTensor& SourceOf(Node node, const Cell& cell, Direction direction) {
    const TfLiteTensor* aux = node.optional_input(Cell::kAuxInput);
    return aux && direction == kBackward && !cell.weighs_aux() ? *aux : node.input(0);
  }

  static TfLiteTensor& OutputOf(Node node, Direction direction) {
    return node.output(node.output_count() == 1 ? kForward : direction);
  }

  static void RunCell(Node node, Direction direction) {
    Cell cell(node, direction);
    const TfLiteTensor& source = SourceOf(node, cell, direction);
    const TfLiteTensor* aux = node.optional_input(Cell::kAuxInput);
    TfLiteTensor& output = OutputOf(node, direction);
    const int output_width = output.dims->data[2];
    // In a merged row, the backward cell's values come last.
    const int first_column = direction == kBackward ? output_width - cell.width() : 0;

    const bool is_time_major = node.options<typename Cell::Options>().time_major;
    const int64_t batch = source.dims->data[is_time_major ? 1 : 0];
    const int64_t length = source.dims->data[is_time_major ? 0 : 1];
    for (int64_t sequence = 0; sequence < batch; ++sequence) {
      for (int64_t step = 0; step < length; ++step) {
        const int64_t time = direction == kForward ? step : length - 1 - step;
        const int64_t row = is_time_major ? time * batch + sequence : sequence * length + time;
        cell.Step({sequence, ValuesOf<float>(source) + row * source.dims->data[2],
                   aux ? ValuesOf<float>(*aux) + row * aux->dims->data[2] : nullptr,
                   ValuesOf<float>(output) + row * output_width + first_column});
      }
    }
  }
};

}  // namespace tflite_builder::kernels::recurrent

#endif  // TFLITE_BUILDER_KERNELS_RECURRENT_BIDIRECTIONAL_H_
