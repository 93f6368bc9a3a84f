// An operation computes one value from others. XNNPACK does the work, or it is a step of our own.
#ifndef TFLITE_BUILDER_DELEGATE_OPERATION_H_
#define TFLITE_BUILDER_DELEGATE_OPERATION_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "delegate/value.h"
#include "vector/workers.h"

namespace tflite_builder::delegate {

// The rewrites know these operations. Up to kClamp they may have any type, and then only floats.
enum class Kind {
  kOther,
  kMove,  // This is a Move.
  kPad,   // This is a Pad.
  kClamp,
  kAdd,
  kCurve,  // This is a Curve.
  kHardSwish,
  kMatrixProduct,  // This is a MatrixProduct.
  kMean,           // This is a Reduction.
  kMultiply,
  kNormalization,
  kPrelu,
  kReciprocalRoot,
  kSigmoid,
  kSoftmax,  // This is a Softmax.
  kSquare,
  kSquaredDifference,
  kSubtract,
  kSum,  // This is a Reduction.
  kTanh,
};

// A result is clamped to these real numbers.
struct Limits {
  bool are_open() const { return lowest == -__builtin_inff() && highest == __builtin_inff(); }

  float lowest = -__builtin_inff();
  float highest = __builtin_inff();
};

struct Epilogue;
struct Window;
class XnnpackGraph;

class Operation {
 public:
  // Profiles show the name. An input that is left out is null.
  Operation(const char* name, std::initializer_list<Value*> inputs, Value* output);
  virtual ~Operation();

  // An operation that has these parts can take over the work of its neighbours.
  virtual Window* window() { return nullptr; }
  virtual Epilogue* epilogue() { return nullptr; }

  bool has_limits() const { return limits && !limits->are_open(); }

  const char* name;
  std::vector<Value*> inputs;
  Value* output;
  Kind kind = Kind::kOther;
  // This is empty if the operation is not able to clamp.
  std::optional<Limits> limits;
  // Each result depends only on the only input's value at the same position.
  bool is_positionwise = false;
  // This is a Step if it is false, and else an XnnpackOperation.
  bool is_for_xnnpack = false;
};

class XnnpackOperation : public Operation {
 public:
  XnnpackOperation(const char* name, std::initializer_list<Value*> inputs, Value* output)
      : Operation(name, inputs, output) {
    is_for_xnnpack = true;
  }

  virtual void Define(XnnpackGraph& graph) = 0;

  // So many values go into each result. This tells whether threads are worth their delay.
  int64_t depth = 1;
};

class Step : public Operation {
 public:
  // These are numbers of bytes.
  struct Needs {
    int64_t kept = 0;     // The step has these to itself, from Prepare on.
    int64_t scratch = 0;  // It has these during Run.
    int64_t scratch_of_each_worker = 0;
  };

  using Operation::Operation;

  // This is called once, after the rewrites.
  virtual Needs Plan() { return {}; }

  // The constants that are among the inputs after this call are pinned.
  virtual bool Prepare(char* /*kept*/) { return true; }

  virtual bool Run(const vector::Workers& workers, char* scratch) = 0;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_OPERATION_H_
