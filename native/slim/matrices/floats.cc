#include "matrices/resources.h"

namespace tflite_builder::matrices {

void MultiplyFloats(const AnyMatrix& left, const AnyMatrix& right, const Scaling& scaling,
                    Context& context, const AnyMatrix& result) {
  Operands(left, right, scaling, result)
      .Multiply(FOR_THIS_PROCESSOR(vector::FloatProduct)(), context);
}

}  // namespace tflite_builder::matrices
