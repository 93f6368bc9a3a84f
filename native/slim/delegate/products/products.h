// Our own dense layers and convolutions, for processors with AVX2 or AVX-512.
//
// Each function adds a step for the node, or returns false to leave the work to XNNPACK.
#ifndef TFLITE_BUILDER_DELEGATE_PRODUCTS_PRODUCTS_H_
#define TFLITE_BUILDER_DELEGATE_PRODUCTS_PRODUCTS_H_

#include "delegate/weights.h"
#include "delegate/window.h"

namespace tflite_builder::delegate {

bool AddOwnDense(const ModelNode& node, const Weights& weights, Limits limits);
bool AddOwnConvolution(const ModelNode& node, const Weights& weights, const Window& window,
                       Limits limits);
bool AddOwnDepthwise(const ModelNode& node, const Weights& weights, const Window& window,
                     Limits limits);

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_PRODUCTS_PRODUCTS_H_
