// Functions of one real number, applied to each value of a tensor.
#include <cmath>

#include "kernels/flex/node_def.h"
#include "kernels/support/for_type.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

constexpr double kSeluScale = 1.0507009873554805;
constexpr double kSeluAlpha = 1.6732632423543772;

struct Function {
  std::string_view op;
  double (*of)(double);
};

// A test, such as IsNan, gives 0 or 1.
constexpr Function kFunctions[] = {
    {"Acos", [](double x) { return std::acos(x); }},
    {"Acosh", [](double x) { return std::acosh(x); }},
    {"Asin", [](double x) { return std::asin(x); }},
    {"Asinh", [](double x) { return std::asinh(x); }},
    {"Atan", [](double x) { return std::atan(x); }},
    {"Atanh", [](double x) { return std::atanh(x); }},
    {"Cosh", [](double x) { return std::cosh(x); }},
    {"Erf", [](double x) { return std::erf(x); }},
    {"Erfc", [](double x) { return std::erfc(x); }},
    {"Expm1", [](double x) { return std::expm1(x); }},
    {"IsFinite", [](double x) -> double { return std::isfinite(x); }},
    {"IsInf", [](double x) -> double { return std::isinf(x); }},
    {"IsNan", [](double x) -> double { return std::isnan(x); }},
    {"Log1p", [](double x) { return std::log1p(x); }},
    {"Selu", [](double x) { return kSeluScale * (x > 0 ? x : kSeluAlpha * std::expm1(x)); }},
    {"Sinh", [](double x) { return std::sinh(x); }},
    {"Softplus", [](double x) { return (x > 0 ? x : 0) + std::log1p(std::exp(-std::abs(x))); }},
    {"Softsign", [](double x) { return x / (1 + std::abs(x)); }},
    {"Tan", [](double x) { return std::tan(x); }},
};

class RealFunction : public Kernel {
 public:
  explicit RealFunction(std::string_view options) {
    const NodeDef definition(options);
    for (const Function& function : kFunctions) {
      if (function.op == definition.op()) function_ = function.of;
    }
  }

  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, function_, "The model is damaged: this node's options name another op.");
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    return ForType<float, double, Float16>(node, node.input(0).type, [&](auto zero) {
      using Value = decltype(zero);
      if (node.output().type == kTfLiteBool) {
        Apply<Value, bool>(node);
      } else {
        Apply<Value, Value>(node);
      }
    });
  }

 private:
  template <typename Value, typename Result>
  void Apply(Node node) const {
    const Value* values = ValuesOf<Value>(node.input(0));
    Result* results = ValuesOf<Result>(node.output());
    const int64_t count = ElementCount(node.output());
    for (int64_t index = 0; index < count; ++index)
      results[index] = Result(function_(values[index]));
  }

  double (*function_)(double) = nullptr;
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexRealFunction() { return RegistrationOf<flex::RealFunction>(); }

}  // namespace tflite_builder::kernels
