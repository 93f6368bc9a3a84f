#include "kernels/flex/node_def.h"

#include <cstring>
#include <optional>

#include "flatbuffers/flexbuffers.h"

namespace tflite_builder::kernels::flex {
namespace {

// These number the fields of NodeDef, of an entry in its map of attributes, and of AttrValue.
enum NodeField { kOp = 2, kAttribute = 5 };
enum EntryField { kName = 1, kValue = 2 };
enum ValueField { kList = 1, kText = 2, kInteger = 3, kFloat = 4, kFlag = 5 };

enum WireType { kVarint = 0, kEightBytes = 1, kWithLength = 2, kFourBytes = 5 };

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const uint8_t byte = bytes.front();
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7Fu} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

// Returns the bytes of each occurrence of a field, up to any damage.
std::vector<std::string_view> Occurrences(std::string_view message, uint64_t field) {
  std::vector<std::string_view> found;
  while (!message.empty()) {
    const uint64_t tag = TakeVarint(message);
    uint64_t size = 0;
    switch (tag & 7) {
      case kVarint: {
        std::string_view rest = message;
        TakeVarint(rest);
        size = message.size() - rest.size();
        break;
      }
      case kEightBytes:
        size = 8;
        break;
      case kWithLength:
        size = TakeVarint(message);
        break;
      case kFourBytes:
        size = 4;
        break;
      default:
        return found;
    }
    if (size > message.size()) break;
    if (tag >> 3 == field) found.emplace_back(message.data(), size);
    message.remove_prefix(size);
  }
  return found;
}

std::optional<std::string_view> Field(std::string_view message, uint64_t field) {
  const std::vector<std::string_view> found = Occurrences(message, field);
  return found.empty() ? std::nullopt : std::optional(found.back());
}

}  // namespace

NodeDef::NodeDef(std::string_view options) {
  // The bytes are copied because a model need not align them. The verifier does not check that a
  // key ends, so a last byte ends any that runs on.
  std::vector<uint8_t> bytes(options.begin(), options.end());
  bytes.push_back(0);
  if (!flexbuffers::VerifyBuffer(bytes.data(), options.size())) return;
  message_ = flexbuffers::GetRoot(bytes.data(), options.size()).AsVector()[1].AsString().str();
}

std::string_view NodeDef::op() const { return Field(message_, kOp).value_or(""); }

int64_t NodeDef::Integer(std::string_view name, int64_t usual) const {
  auto bytes = Field(ValueOf(name), kInteger);
  return bytes ? TakeVarint(*bytes) : usual;
}

float NodeDef::Float(std::string_view name, float usual) const {
  const auto bytes = Field(ValueOf(name), kFloat);
  float value = usual;
  if (bytes && bytes->size() == sizeof(value)) std::memcpy(&value, bytes->data(), sizeof(value));
  return value;
}

bool NodeDef::Flag(std::string_view name, bool usual) const {
  auto bytes = Field(ValueOf(name), kFlag);
  return bytes ? TakeVarint(*bytes) != 0 : usual;
}

std::string_view NodeDef::Text(std::string_view name, std::string_view usual) const {
  return Field(ValueOf(name), kText).value_or(usual);
}

std::vector<int64_t> NodeDef::Integers(std::string_view name) const {
  std::vector<int64_t> numbers;
  // A list may have each number as a field of its own, or several packed into one.
  for (auto packed : Occurrences(Field(ValueOf(name), kList).value_or(""), kInteger)) {
    while (!packed.empty()) numbers.push_back(TakeVarint(packed));
  }
  return numbers;
}

std::vector<std::string_view> NodeDef::StoredAttributes() const {
  std::vector<std::string_view> attributes;
  for (const std::string_view entry : Occurrences(message_, kAttribute)) {
    const bool is_a_note = Field(entry, kName).value_or("").rfind('_', 0) == 0;
    if (!is_a_note) attributes.push_back(entry);
  }
  return attributes;
}

std::string_view NodeDef::ValueOf(std::string_view name) const {
  for (const std::string_view entry : Occurrences(message_, kAttribute)) {
    if (Field(entry, kName) == name) return Field(entry, kValue).value_or("");
  }
  return {};
}

}  // namespace tflite_builder::kernels::flex
