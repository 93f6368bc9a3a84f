// How the delegate runs one subgraph. This follows from its options, the model and the processor.
#ifndef TFLITE_BUILDER_DELEGATE_SETTINGS_H_
#define TFLITE_BUILDER_DELEGATE_SETTINGS_H_

#include <cstdint>

#include "xnnpack.h"

namespace tflite_builder::delegate {

struct Settings {
  uint8_t refused_arithmetic = 0;
  bool uses_own_products = false;
  // These flags let XNNPACK turn neighbouring operations to half precision or to a sparse layout.
  uint32_t xnnpack_modes = 0;
  xnn_weights_cache_t weights_cache = nullptr;
  xnn_workspace_t workspace = nullptr;
  pthreadpool_t pool = nullptr;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_SETTINGS_H_
