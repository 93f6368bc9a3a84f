#include "vector/loops/product_kernels.h"

namespace tflite_builder::vector {

template <>
ProductKernels FloatProduct<kThisSet>() {
  return KernelsFor<FloatWords, FloatWriter, Number::kFloat>();
}

}  // namespace tflite_builder::vector
