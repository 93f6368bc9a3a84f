#include "runtime/stored_node.h"

#include "tensorflow/lite/allocation.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite_builder {
namespace {

// These are slots of the schema's Operator.
constexpr int kOptionsSlot = 4;
constexpr int kSecondOptionsSlot = 12;

// A vtable starts with its own size and the table's, and then has an offset for each slot.
constexpr int kVtableHeaderEntries = 2;

const tflite::QuantizationParameters* QuantizationOf(const StoredNode& node,
                                                     const flatbuffers::Vector<int32_t>* operands,
                                                     uint32_t position) {
  if (!operands || position >= operands->size()) return nullptr;
  const tflite::Tensor* tensor = node.tensor(operands->Get(position));
  return tensor ? tensor->quantization() : nullptr;
}

}  // namespace

void Table::Copy(uintptr_t address, void* destination, std::size_t size) const {
  if (address && node_->Holds(address, size)) {
    std::memcpy(destination, reinterpret_cast<const void*>(address), size);
  }
}

uintptr_t Table::Field(int slot) const {
  if (!exists()) return 0;
  const uintptr_t vtable = address_ - Read<int32_t>(address_);
  const int entry = (kVtableHeaderEntries + slot) * sizeof(uint16_t);
  if (entry >= Read<uint16_t>(vtable)) return 0;
  const uint16_t offset = Read<uint16_t>(vtable + entry);
  return offset ? address_ + offset : 0;
}

uintptr_t Table::Follow(int slot) const {
  const uintptr_t field = Field(slot);
  return field ? field + Read<uint32_t>(field) : 0;
}

std::string_view Table::VectorBytes(int slot, std::size_t item_size) const {
  const uintptr_t vector = Follow(slot);
  if (!vector) return {};
  const uintptr_t items = vector + sizeof(uint32_t);
  const uint64_t size = uint64_t{Read<uint32_t>(vector)} * item_size;
  if (!node_->Holds(items, size)) return {};
  return {reinterpret_cast<const char*>(items), static_cast<std::size_t>(size)};
}

StoredNode::StoredNode(const tflite::Model& model, const tflite::Allocation* allocation,
                       int subgraph, const tflite::Operator& op)
    : model_(model),
      subgraph_(subgraph),
      op_(op),
      file_start_(allocation ? reinterpret_cast<uintptr_t>(allocation->base()) : 0),
      file_end_(allocation ? file_start_ + allocation->bytes() : UINTPTR_MAX) {}

const tflite::Tensor* StoredNode::tensor(int index) const {
  const auto* tensors = model_.subgraphs()->Get(subgraph_)->tensors();
  return static_cast<uint32_t>(index) < tensors->size() ? tensors->Get(index) : nullptr;
}

Table StoredNode::options() const {
  const Table first = TableAt(&op_).Child(kOptionsSlot);
  return first.exists() ? first : TableAt(&op_).Child(kSecondOptionsSlot);
}

Table StoredNode::InputQuantization(int position) const {
  return TableAt(QuantizationOf(*this, op_.inputs(), position));
}

Table StoredNode::OutputQuantization(int position) const {
  return TableAt(QuantizationOf(*this, op_.outputs(), position));
}

bool StoredNode::Holds(uintptr_t address, uint64_t size) const {
  const bool inside = file_start_ <= address && address <= file_end_ && size <= file_end_ - address;
  damaged_ |= !inside;
  return inside;
}

Table StoredNode::TableAt(const void* address) const {
  return Table(*this, reinterpret_cast<uintptr_t>(address));
}

}  // namespace tflite_builder
