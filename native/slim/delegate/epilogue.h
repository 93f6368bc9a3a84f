// What one of our own products does to its floats while they are still in registers or the cache.
#ifndef TFLITE_BUILDER_DELEGATE_EPILOGUE_H_
#define TFLITE_BUILDER_DELEGATE_EPILOGUE_H_

#include "delegate/value.h"
#include "vector/activation.h"

namespace tflite_builder::delegate {

// The input kAddend is added first. The operation's limits come next, and then the slopes or the
// curve.
struct Epilogue {
  bool has_activation() const { return slopes || curve != vector::Activation::kNone; }

  int units = 0;
  // The addend may have fewer columns than there are units, and the others get nothing.
  int addend_width = 0;
  vector::Activation curve = vector::Activation::kNone;
  Value* slopes = nullptr;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_EPILOGUE_H_
