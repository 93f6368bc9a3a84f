// CAST between any two types of number. So that no code is needed for each pair of types, values
// pass through int64_t if both are integers, and through double otherwise.
#include <complex>
#include <type_traits>

#include "kernels/elementwise/blocks.h"
#include "kernels/elementwise/float8.h"
#include "kernels/support/for_type.h"
#include "kernels/support/packed.h"

namespace tflite_builder::kernels {
namespace {

constexpr TypeSet kComplexTypes = Types(kTfLiteComplex64, kTfLiteComplex128);
constexpr TypeSet kFloatTypes =
    kComplexTypes | Types(kTfLiteFloat16, kTfLiteBFloat16, kTfLiteFloat32, kTfLiteFloat64,
                          kTfLiteFloat8E4M3FN, kTfLiteFloat8E5M2);
constexpr bool kKeepsPacked = IsKept(kTfLiteInt2) || IsKept(kTfLiteInt4) || IsKept(kTfLiteUInt4);

template <typename Value> constexpr bool kIsComplex = kComplexTypes & Types(kTypeOf<Value>);

// Calls `body` for a type that can pass through `Wide`, unless it is a packed one.
template <typename Wide, typename Body>
TfLiteStatus ForTypeWithin(Node node, TfLiteType type, const Body& body) {
  if constexpr (std::is_floating_point_v<Wide>) {
    if (kFloatTypes & Types(type)) {
      return ForType<float, BFloat16, Float16, double, Float8E4M3FN, Float8E5M2,
                     std::complex<float>, std::complex<double>>(node, type, body);
    }
  }
  return ForType<bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>(
      node, type, body);
}

// An integer that does not fit wraps around.
template <typename Integer>
Integer ToInteger(int64_t value, Integer, Integer) {
  return static_cast<Integer>(value);
}

// A float that does not fit saturates, and NaN becomes the highest value, as in the reference.
template <typename Integer>
Integer ToInteger(double value, Integer lowest, Integer highest) {
  if (value <= static_cast<double>(lowest)) return lowest;
  return value < static_cast<double>(highest) ? static_cast<Integer>(value) : highest;
}

template <typename Value, typename Wide>
Value Narrow(Wide value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<Value>) {
    return ToInteger(value, std::numeric_limits<Value>::min(), std::numeric_limits<Value>::max());
  } else {
    return Value(value);
  }
}

template <typename Wide>
TfLiteStatus ReadBlock(Node node, int64_t first, int count, Wide* block) {
  const TfLiteType type = node.input(0).type;
  const void* values = node.input(0).data.data;
  if (kKeepsPacked && IsPacked(type)) {
    int8_t unpacked[kBlockSize];
    Unpack(type, values, first, count, unpacked);
    std::copy_n(unpacked, count, block);
    return kTfLiteOk;
  }
  return ForTypeWithin<Wide>(node, type, [=](auto zero) {
    using Value = decltype(zero);
    for (int i = 0; i < count; ++i) {
      if constexpr (kIsComplex<Value>) {
        block[i] = ValueAt<Value>(values, first + i).real();
      } else {
        block[i] = ValueAt<Value>(values, first + i);
      }
    }
  });
}

template <typename Wide>
void WritePackedBlock(const Wide* block, int64_t first, int count, TfLiteTensor& output) {
  const int per_byte = ValuesPerByte(output.type);
  const int levels = 1 << (8 / per_byte);
  const int lowest = output.type == kTfLiteUInt4 ? 0 : -levels / 2;
  int8_t unpacked[kBlockSize];
  for (int i = 0; i < count; ++i) {
    unpacked[i] = ToInteger<int8_t>(block[i], lowest, lowest + levels - 1);
  }
  static_assert(kBlockSize % ValuesPerByte(kTfLiteInt2) == 0, "A block must start a byte.");
  Pack(output.type, unpacked, count, ValuesOf<uint8_t>(output) + first / per_byte);
}

template <typename Wide>
TfLiteStatus WriteBlock(Node node, const Wide* block, int64_t first, int count) {
  TfLiteTensor& output = node.output();
  if (kKeepsPacked && IsPacked(output.type)) {
    WritePackedBlock(block, first, count, output);
    return kTfLiteOk;
  }
  return ForTypeWithin<Wide>(node, output.type, [=, &output](auto zero) {
    using Value = decltype(zero);
    Value* results = ValuesOf<Value>(output) + first;
    for (int i = 0; i < count; ++i) results[i] = Narrow<Value>(block[i]);
  });
}

template <typename Wide>
TfLiteStatus CastThrough(Node node) {
  Wide block[kBlockSize];
  const int64_t total = ElementCount(node.output());
  for (int64_t first = 0; first < total; first += kBlockSize) {
    const int count = BlockSizeAt(first, total);
    TF_LITE_ENSURE_STATUS(ReadBlock(node, first, count, block));
    TF_LITE_ENSURE_STATUS(WriteBlock(node, block, first, count));
  }
  return kTfLiteOk;
}

// Only between two complex types does the imaginary part survive.
TfLiteStatus CastComplex(Node node) {
  using Narrower = std::complex<float>;
  using Wider = std::complex<double>;
  const TfLiteTensor& input = node.input(0);
  return ForType<Narrower, Wider>(node, node.output().type, [&](auto zero) {
    using Value = decltype(zero);
    Value* results = ValuesOf<Value>(node.output());
    const int64_t count = ElementCount(input);
    for (int64_t i = 0; i < count; ++i) {
      results[i] = input.type == kTfLiteComplex64 ? Value(ValueAt<Narrower>(input.data.data, i))
                                                  : Value(ValueAt<Wider>(input.data.data, i));
    }
  });
}

class Cast : public Kernel {
  TfLiteStatus Prepare(Node node) override {
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    const TypeSet types = Types(node.input(0).type, node.output().type);
    if (!(types & ~kComplexTypes)) return CastComplex(node);
    return types & kFloatTypes ? CastThrough<double>(node) : CastThrough<int64_t>(node);
  }
};

}  // namespace

TfLiteRegistration* RegisterCast() { return RegistrationOf<Cast>(); }

}  // namespace tflite_builder::kernels
