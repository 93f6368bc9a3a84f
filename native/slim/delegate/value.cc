#include "delegate/value.h"

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/newer_schema.h"
#include "vector/workers.h"

namespace tflite_builder::delegate {

int64_t CountOf(const Shape& shape, int first, int end) {
  int64_t count = 1;
  for (int axis = first; axis < end; ++axis) count *= shape[axis];
  return count;
}

int SizeOf(TfLiteType type) {
  switch (static_cast<int>(type)) {
    case kTfLiteBool:
    case kTfLiteInt8:
    case kTfLiteUInt8:
      return 1;
    case kTfLiteBFloat16:
    case kTfLiteFloat16:
    case kTfLiteInt16:
      return 2;
    case kTfLiteFloat32:
    case kTfLiteInt32:
      return 4;
    case kTfLiteInt64:
      return 8;
    default:
      return 0;
  }
}

Value::Value(TfLiteType type, Shape shape) : type(type), shape(std::move(shape)) {}

Value::~Value() = default;

bool Value::HasEncodingOf(const Value& other) const {
  return type == other.type &&
         (is_float() || (scale == other.scale && zero_point == other.zero_point));
}

int64_t Value::IntegerAt(int64_t position) {
  return type == kTfLiteInt64 ? constants<int64_t>()[position] : constants<int32_t>()[position];
}

const void* Value::ReadConstant() {
  if (stored) return stored;
  if (made_.empty()) {
    // A vector may be loaded from the last value on.
    made_.resize(size() + vector::Buffer::kAlignment);
    make(made_.data());
    if (made_from) made_from->Release();
  }
  return made_.data();
}

void Value::Pin() { bytes = const_cast<char*>(constants<char>()); }

void Value::Release() {
  if (bytes) return;
  std::vector<char>().swap(made_);
  if (!lies_in_mapped_file) return;

  // The system reads these pages from the file again if anything touches them.
  const uintptr_t page = getpagesize();
  const uintptr_t start = reinterpret_cast<uintptr_t>(stored);
  const uintptr_t first = (start + page - 1) / page * page;
  const uintptr_t end = (start + (type == kTfLiteInt4 ? count() / 2 : size())) / page * page;
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
}

}  // namespace tflite_builder::delegate
