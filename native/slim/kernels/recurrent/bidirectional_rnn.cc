// BIDIRECTIONAL_SEQUENCE_RNN, for a node with an auxiliary input.
#include "kernels/recurrent/bidirectional.h"

namespace tflite_builder::kernels {
namespace recurrent {
namespace {

class RnnCell {
 public:
  using Options = TfLiteBidirectionalSequenceRNNParams;
  static constexpr int kAuxInput = 9;

  RnnCell(Node node, Direction direction)
      : node_(node),
        first_(direction == kForward ? 1 : 5),
        aux_weights_(node.optional_input(kAuxInput + 1 + direction)) {}

  int width() const { return RowCount(*operand(kInputWeights)); }
  bool weighs_aux() const { return aux_weights_ != nullptr; }

  bool Fits(Sizes sizes) const {
    return HasShape(operand(kInputWeights), {width(), sizes.features}) &&
           HasShape(aux_weights_, {width(), sizes.aux_features}) &&
           HasShape(operand(kRecurrentWeights), {width(), width()}) &&
           HasShape(operand(kBias), {width()}) && IsState(*operand(kState), sizes.batch, width());
  }

  void Step(Rows rows) {
    float* state = StateAt(node_, first_ + kState) + rows.sequence * width();
    for (int unit = 0; unit < width(); ++unit) {
      const float total = WeightAt(operand(kBias), unit) +
                          RowTimes(operand(kInputWeights), unit, rows.input) +
                          RowTimes(aux_weights_, unit, rows.aux) +
                          RowTimes(operand(kRecurrentWeights), unit, state);
      rows.output[unit] = Activate(node_.options<Options>().activation, total);
    }
    std::copy_n(rows.output, width(), state);
  }

 private:
  enum Operand { kInputWeights, kRecurrentWeights, kBias, kState };

  const TfLiteTensor* operand(Operand which) const { return &node_.input(first_ + which); }

  const Node node_;
  const int first_;  // This is the position of the direction's first operand.
  const TfLiteTensor* const aux_weights_;
};

}  // namespace
}  // namespace recurrent

TfLiteRegistration* RegisterBidirectionalRnn() {
  return RegistrationOf<recurrent::Bidirectional<recurrent::RnnCell>>();
}

}  // namespace tflite_builder::kernels
