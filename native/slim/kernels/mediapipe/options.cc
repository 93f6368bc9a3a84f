#include "kernels/mediapipe/options.h"

#include <climits>
#include <cmath>

#include "flatbuffers/flexbuffers.h"

namespace tflite_builder::kernels::mediapipe {
namespace {

flexbuffers::Reference Find(const std::vector<uint8_t>& bytes, const char* name) {
  if (bytes.empty()) return {};
  return flexbuffers::GetRoot(bytes.data(), bytes.size() - 1).AsMap()[name];
}

double AsNumber(flexbuffers::Reference value) {
  if (value.IsNull()) return 0;
  return value.IsNumeric() ? value.AsDouble() : NAN;
}

int AsNatural(flexbuffers::Reference value) {
  const double number = AsNumber(value);
  const bool is_natural = number >= 0 && number <= INT_MAX && number == std::floor(number);
  return is_natural ? static_cast<int>(number) : -1;
}

template <typename List>
std::vector<int> AsNaturals(const List& list) {
  std::vector<int> numbers(list.size());
  for (std::size_t item = 0; item < numbers.size(); ++item) numbers[item] = AsNatural(list[item]);
  return numbers;
}

}  // namespace

// The bytes are copied because a model need not align them for 64-bit numbers.
NamedOptions::NamedOptions(std::string_view options) : bytes_(options.begin(), options.end()) {
  // The verifier does not check that a name ends, so this byte ends any that runs on.
  bytes_.push_back(0);
  if (!flexbuffers::VerifyBuffer(bytes_.data(), options.size())) bytes_.clear();
}

double NamedOptions::Number(const char* name) const { return AsNumber(Find(bytes_, name)); }

int NamedOptions::Natural(const char* name) const { return AsNatural(Find(bytes_, name)); }

std::vector<int> NamedOptions::Naturals(const char* name) const {
  const flexbuffers::Reference list = Find(bytes_, name);
  if (list.IsTypedVector()) return AsNaturals(list.AsTypedVector());
  if (list.IsUntypedVector()) return AsNaturals(list.AsVector());
  return {};
}

}  // namespace tflite_builder::kernels::mediapipe
