#include "delegate/steps/curve.h"

#include <algorithm>

namespace tflite_builder::delegate {

Curve::Curve(vector::Activation curve, Value* input, Value* output)
    : Step(curve == vector::Activation::kSwish ? "Swish" : "GELU", {input}, output), curve(curve) {
  kind = Kind::kCurve;
  is_positionwise = true;
}

bool Curve::Run(const vector::Workers& workers, char*) {
  constexpr int64_t kPiece = 256;
  const int64_t count = output->count();
  workers.Share(vector::DivideRoundingUp(count, kPiece), 2 * kPiece,
                [&](vector::Range pieces, char*) {
                  const vector::ActivatedPart part = {inputs[0]->values<float>(),
                                                      output->values<float>(),
                                                      /*rows=*/1,
                                                      count,
                                                      pieces.first * kPiece,
                                                      std::min(pieces.end * kPiece, count)};
                  FOR_THIS_PROCESSOR(vector::Activate)(curve, part);
                });
  return true;
}

}  // namespace tflite_builder::delegate
