#include "delegate/steps/pad.h"

#include <cstring>

#include "delegate/model_node.h"

namespace tflite_builder::delegate {

bool TranslatePad(ModelNode& node) {
  Value* input = node.input(0);
  Value* amounts = node.constant_integers(1);
  Value* given_filler = node.input(2);
  Value* output = node.output();
  if (!amounts || SizeOf(output->type) == 0 || !input->HasEncodingOf(*output)) return false;

  uint64_t filler = output->is_float() ? 0 : output->zero_point;
  if (given_filler) {
    if (!given_filler->is_constant() || !given_filler->HasEncodingOf(*output)) return false;
    std::memcpy(&filler, given_filler->constants<void>(), SizeOf(output->type));
  }
  Shape before(input->rank());
  for (int axis = 0; axis < input->rank(); ++axis) {
    before[axis] = amounts->IntegerAt(2 * axis);
    if (before[axis] < 0 || amounts->IntegerAt(2 * axis + 1) < 0) return false;
  }
  node.graph().Append<Pad>(input, before, filler, output);
  return true;
}

}  // namespace tflite_builder::delegate
