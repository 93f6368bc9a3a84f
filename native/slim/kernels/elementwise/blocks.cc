#include "kernels/elementwise/blocks.h"

#include <cmath>
#include <type_traits>

#include "kernels/support/for_type.h"

namespace tflite_builder::kernels {
namespace {

template <typename Body>
TfLiteStatus ForInteger(Node node, TfLiteType type, const Body& body) {
  return ForType<int32_t, int64_t, bool, int8_t, uint8_t, int16_t, uint16_t, uint32_t>(node, type,
                                                                                       body);
}

template <typename Value>
void Quantize(const float* block, int count, Bounds bounds, TfLiteQuantizationParams quantization,
              Value* results) {
  using Limits = std::numeric_limits<Value>;
  for (int i = 0; i < count; ++i) {
    const float bounded = std::clamp(block[i], bounds.lowest, bounds.highest);
    const float steps = std::round(bounded / quantization.scale) + quantization.zero_point;
    // In this order the comparisons turn NaN into the lowest value.
    results[i] = std::min<float>(Limits::max(), std::max<float>(Limits::min(), steps));
  }
}

bool HasUsableScale(const TfLiteTensor& tensor) {
  return !HasScale(tensor) || (tensor.params.scale > 0 && std::isfinite(tensor.params.scale));
}

}  // namespace

bool HoldsFloats(const TfLiteTensor& tensor) {
  return Types(tensor.type) & Types(kTfLiteFloat32, kTfLiteFloat16, kTfLiteBFloat16);
}

bool HasScale(const TfLiteTensor& tensor) {
  return tensor.quantization.type != kTfLiteNoQuantization &&
         (Types(tensor.type) & Types(kTfLiteInt8, kTfLiteUInt8, kTfLiteInt16));
}

TfLiteStatus RequireUsableScales(Node node) {
  bool usable = HasUsableScale(node.output());
  for (int position = 0; position < node.input_count(); ++position) {
    usable &= HasUsableScale(node.input(position));
  }
  REQUIRE(node, usable, "A quantised tensor must have a positive, finite scale.");
  return kTfLiteOk;
}

TfLiteStatus Load(Node node, const TfLiteTensor& source, int64_t first, int count, float* block) {
  const void* values = source.data.data;
  const float scale = source.params.scale;
  const float zero_point = source.params.zero_point;
  const auto body = [=](auto zero) {
    using Value = decltype(zero);
    for (int i = 0; i < count; ++i) {
      const float stored = ValueAt<Value>(values, first + i);
      block[i] = std::is_integral_v<Value> ? (stored - zero_point) * scale : stored;
    }
  };
  return ForType<float, int8_t, int16_t, uint8_t, Float16, BFloat16>(node, source.type, body);
}

TfLiteStatus Store(Node node, const float* block, int64_t first, int count, Bounds bounds) {
  TfLiteTensor& output = node.output();
  const auto body = [=, &output](auto zero) {
    using Value = decltype(zero);
    Value* results = ValuesOf<Value>(output) + first;
    if constexpr (std::is_same_v<Value, bool>) {
      std::copy_n(block, count, results);
    } else if constexpr (std::is_integral_v<Value>) {
      Quantize(block, count, bounds, output.params, results);
    } else {
      for (int i = 0; i < count; ++i) {
        results[i] = Value(std::clamp(block[i], bounds.lowest, bounds.highest));
      }
    }
  };
  return ForType<float, int8_t, int16_t, uint8_t, bool, Float16, BFloat16>(node, output.type, body);
}

TfLiteStatus Load(Node node, const TfLiteTensor& source, int64_t first, int count, int64_t* block) {
  const void* values = source.data.data;
  return ForInteger(node, source.type, [=](auto zero) {
    for (int i = 0; i < count; ++i) block[i] = ValueAt<decltype(zero)>(values, first + i);
  });
}

TfLiteStatus Store(Node node, const int64_t* block, int64_t first, int count, Bounds bounds) {
  using Limits = std::numeric_limits<int64_t>;
  const int64_t lowest = std::isinf(bounds.lowest) ? Limits::min() : int64_t(bounds.lowest);
  const int64_t highest = std::isinf(bounds.highest) ? Limits::max() : int64_t(bounds.highest);
  return ForInteger(node, node.output().type, [=](auto zero) {
    using Value = decltype(zero);
    Value* results = ValuesOf<Value>(node.output()) + first;
    for (int i = 0; i < count; ++i) {
      results[i] = std::clamp<int64_t>(static_cast<Value>(block[i]), lowest, highest);
    }
  });
}

}  // namespace tflite_builder::kernels
