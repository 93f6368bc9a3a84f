// BIDIRECTIONAL_SEQUENCE_LSTM, for a node with an auxiliary input or merged outputs.
#include <vector>

#include "kernels/recurrent/bidirectional.h"

namespace tflite_builder::kernels {
namespace recurrent {
namespace {

// The operands of one gate. Any may be absent.
struct Gate {
  const TfLiteTensor* input_weights;
  const TfLiteTensor* aux_weights;
  const TfLiteTensor* recurrent_weights;
  const TfLiteTensor* peephole;
  const TfLiteTensor* bias;
};

float Sigmoid(float value) { return 1 / (1 + std::exp(-value)); }

float Clip(float value, float bound) {
  return bound > 0 ? std::clamp(value, -bound, bound) : value;
}

class LstmCell {
 public:
  using Options = TfLiteBidirectionalSequenceLSTMParams;
  static constexpr int kAuxInput = 39;

  LstmCell(Node node, Direction direction)
      : node_(node),
        last_output_position_(direction == kForward ? 35 : 37),
        memory_position_(last_output_position_ + 1) {
    const int first = direction == kForward ? 1 : 18;
    const int first_aux = direction == kForward ? 40 : 44;
    // The operands come in runs of one for each gate, but the candidate has no peephole.
    for (int gate = 0; gate < kGateCount; ++gate) {
      const int peephole = first + 8 + std::min<int>(gate, kCandidate);
      gates_[gate] = {node.optional_input(first + gate), node.optional_input(first_aux + gate),
                      node.optional_input(first + 4 + gate),
                      gate == kCandidate ? nullptr : node.optional_input(peephole),
                      node.optional_input(first + 11 + gate)};
    }
    projection_ = node.optional_input(first + 15);
    projection_bias_ = node.optional_input(first + 16);
  }

  int width() const { return projection_ ? RowCount(*projection_) : units(); }
  bool weighs_aux() const { return gates_[kForget].aux_weights != nullptr; }

  bool Fits(Sizes sizes) const {
    const auto gate_fits = [&](const Gate& gate) {
      return HasShape(gate.input_weights, {units(), sizes.features}) &&
             HasShape(gate.aux_weights, {units(), sizes.aux_features}) &&
             HasShape(gate.recurrent_weights, {units(), width()}) &&
             HasShape(gate.peephole, {units()}) && HasShape(gate.bias, {units()});
    };
    return std::all_of(gates_, gates_ + kGateCount, gate_fits) &&
           HasShape(projection_, {width(), units()}) && HasShape(projection_bias_, {width()}) &&
           IsState(node_.input(last_output_position_), sizes.batch, width()) &&
           IsState(node_.input(memory_position_), sizes.batch, units());
  }

  void Step(Rows rows) {
    const Options& options = node_.options<Options>();
    float* last_output = StateAt(node_, last_output_position_) + rows.sequence * width();
    float* memory = StateAt(node_, memory_position_) + rows.sequence * units();
    hidden_.resize(units());
    for (int unit = 0; unit < units(); ++unit) {
      const auto total = [&](const Gate& gate) {
        return WeightAt(gate.bias, unit) + RowTimes(gate.input_weights, unit, rows.input) +
               RowTimes(gate.aux_weights, unit, rows.aux) +
               RowTimes(gate.recurrent_weights, unit, last_output) +
               (gate.peephole ? WeightAt(gate.peephole, unit) * memory[unit] : 0);
      };
      const float kept = Sigmoid(total(gates_[kForget]));
      // A cell with no input gate admits as much as it forgets.
      const Gate& input_gate = gates_[kInput];
      const float admitted = input_gate.input_weights ? Sigmoid(total(input_gate)) : 1 - kept;
      const float candidate = Activate(options.activation, total(gates_[kCandidate]));
      memory[unit] = Clip(kept * memory[unit] + admitted * candidate, options.cell_clip);
      // The output gate's peephole sees the new memory.
      hidden_[unit] = Sigmoid(total(gates_[kOutput])) * Activate(options.activation, memory[unit]);
    }
    for (int column = 0; column < width(); ++column) {
      rows.output[column] = projection_ ? Project(column, options.proj_clip) : hidden_[column];
    }
    std::copy_n(rows.output, width(), last_output);
  }

 private:
  enum { kInput, kForget, kCandidate, kOutput, kGateCount };

  int units() const { return RowCount(*gates_[kOutput].input_weights); }

  float Project(int column, float bound) const {
    const float bias = WeightAt(projection_bias_, column);
    return Clip(bias + RowTimes(projection_, column, hidden_.data()), bound);
  }

  const Node node_;
  const int last_output_position_;
  const int memory_position_;
  Gate gates_[kGateCount];
  const TfLiteTensor* projection_;
  const TfLiteTensor* projection_bias_;
  std::vector<float> hidden_;
};

}  // namespace
}  // namespace recurrent

TfLiteRegistration* RegisterBidirectionalLstm() {
  return RegistrationOf<recurrent::Bidirectional<recurrent::LstmCell>>();
}

}  // namespace tflite_builder::kernels
