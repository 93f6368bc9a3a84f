#include "runtime/newer_schema.h"

#include <iterator>

#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite_builder {
namespace {

// The names are arrays and not pointers, because each pointer would need a relocation.
constexpr char kNewerTypeNames[][14] = {"BFLOAT16", "INT2", "UINT4", "FLOAT8_E4M3FN", "FLOAT8_E5M2"};

constexpr int kFirstNewerOp = 162;
constexpr char kNewerOpNames[][31] = {
    "STABLEHLO_LOGISTIC", "STABLEHLO_ADD", "STABLEHLO_DIVIDE", "STABLEHLO_MULTIPLY",
    "STABLEHLO_MAXIMUM", "STABLEHLO_RESHAPE", "STABLEHLO_CLAMP", "STABLEHLO_CONCATENATE",
    "STABLEHLO_BROADCAST_IN_DIM", "STABLEHLO_CONVOLUTION", "STABLEHLO_SLICE",
    "STABLEHLO_CUSTOM_CALL", "STABLEHLO_REDUCE", "STABLEHLO_ABS", "STABLEHLO_AND",
    "STABLEHLO_COSINE", "STABLEHLO_EXPONENTIAL", "STABLEHLO_FLOOR", "STABLEHLO_LOG",
    "STABLEHLO_MINIMUM", "STABLEHLO_NEGATE", "STABLEHLO_OR", "STABLEHLO_POWER",
    "STABLEHLO_REMAINDER", "STABLEHLO_RSQRT", "STABLEHLO_SELECT", "STABLEHLO_SUBTRACT",
    "STABLEHLO_TANH", "STABLEHLO_SCATTER", "STABLEHLO_COMPARE", "STABLEHLO_CONVERT",
    "STABLEHLO_DYNAMIC_SLICE", "STABLEHLO_DYNAMIC_UPDATE_SLICE", "STABLEHLO_PAD", "STABLEHLO_IOTA",
    "STABLEHLO_DOT_GENERAL", "STABLEHLO_REDUCE_WINDOW", "STABLEHLO_SORT", "STABLEHLO_WHILE",
    "STABLEHLO_GATHER", "STABLEHLO_TRANSPOSE", "DILATE", "STABLEHLO_RNG_BIT_GENERATOR",
    "REDUCE_WINDOW", "STABLEHLO_COMPOSITE", "STABLEHLO_SHIFT_LEFT", "STABLEHLO_CBRT",
    "STABLEHLO_CASE",
};

}  // namespace

const char* NewerTypeName(TfLiteType type) { return kNewerTypeNames[type - kTfLiteBFloat16]; }

const char* BuiltinOpName(int code) {
  if (0 <= code && code <= tflite::BuiltinOperator_MAX) return tflite::EnumNamesBuiltinOperator()[code];
  const std::size_t position = static_cast<std::size_t>(code) - kFirstNewerOp;
  return position < std::size(kNewerOpNames) ? kNewerOpNames[position] : "UNKNOWN";
}

}  // namespace tflite_builder
