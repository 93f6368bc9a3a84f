// A tensor, as the delegate sees it. Its shape is fixed: after a resize, the graph is read again.
#ifndef TFLITE_BUILDER_DELEGATE_VALUE_H_
#define TFLITE_BUILDER_DELEGATE_VALUE_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/kernel.h"

namespace tflite_builder::delegate {

class Operation;

// Returns the product of the sizes from axis `first` up to, and without, `end`.
int64_t CountOf(const Shape& shape, int first, int end);

// Returns how many bytes a value has, or 0 if that is no fixed whole number.
int SizeOf(TfLiteType type);

class Value {
 public:
  Value(TfLiteType type, Shape shape);
  ~Value();

  int rank() const { return shape.size(); }
  int width() const { return shape.empty() ? 1 : shape.back(); }
  int64_t count() const { return CountOf(shape, 0, rank()); }
  int64_t size() const { return count() * SizeOf(type); }
  bool is_float() const { return type == kTfLiteFloat32; }

  // Tells whether equal bytes stand for equal numbers in the two.
  bool HasEncodingOf(const Value& other) const;

  bool is_constant() const { return stored || make; }

  // Returns a constant's values. They last until Release, or for ever after Pin.
  template <typename Number>
  const Number* constants() {
    return static_cast<const Number*>(ReadConstant());
  }

  // Reads a constant of int32 or int64, such as an axis.
  int64_t IntegerAt(int64_t position);

  // Keeps a constant at `bytes`, for a step that reads it in every run.
  void Pin();

  // Gives back a constant's memory, once a step has its own copy. It can always be read again.
  void Release();

  // Returns where the values lie during this run.
  template <typename Number>
  Number* values() const {
    return reinterpret_cast<Number*>(bytes);
  }

  TfLiteType type;
  Shape shape;
  // The scale is 0 unless the whole tensor has one.
  float scale = 0;
  int32_t zero_point = 0;
  const TfLiteAffineQuantization* quantization = nullptr;

  // A constant either lies in the model, or is made when it is first read.
  const void* stored = nullptr;
  bool lies_in_mapped_file = false;
  std::function<void(char* values)> make;
  Value* made_from = nullptr;

  Operation* producer = nullptr;
  // The interpreter counts as a reader of what it takes from the partition.
  int readers = 0;

  // The values lie in this tensor of the interpreter, or in another value, or else in the arena.
  int tensor = kTfLiteOptionalTensor;
  Value* whole = nullptr;
  int64_t offset = 0;
  char* bytes = nullptr;

  // This is the last step that needs the value, if it has a place in the arena.
  int last_step = -1;

 private:
  const void* ReadConstant();

  std::vector<char> made_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_VALUE_H_
