#include "vector/loops/product_kernels.h"

namespace tflite_builder::vector {

template <>
ProductKernels Int8Product<kThisSet>() {
  ProductKernels kernels = KernelsFor<IntegerWords, Int8Writer, Number::kInt8>();
  kernels.convert = ConvertInput;
  return kernels;
}

}  // namespace tflite_builder::vector
