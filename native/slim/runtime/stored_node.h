// Reads a node as the model's file stores it. The tree's generated accessors lack the newer tables
// and fields, and its verifier does not check them, so this reads fields by number and checks each.
#ifndef TFLITE_BUILDER_RUNTIME_STORED_NODE_H_
#define TFLITE_BUILDER_RUNTIME_STORED_NODE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace tflite {
class Allocation;
struct Model;
struct Operator;
struct Tensor;
}  // namespace tflite

namespace tflite_builder {

class StoredNode;

// A FlatBuffers table. A field is known by its slot, which is its position in the schema from 0.
// Every field of a table that the file lacks has its default. So has a field that lies outside the
// file, and then the node counts as damaged.
class Table {
 public:
  Table(const StoredNode& node, uintptr_t address) : node_(&node), address_(address) {}

  bool exists() const { return address_ != 0; }

  // Read a bool as uint8_t, since a file may hold any byte there.
  template <typename Number>
  Number Scalar(int slot, Number fallback = {}) const {
    return Read(Field(slot), fallback);
  }

  template <typename Number>
  std::vector<Number> Vector(int slot) const {
    const std::string_view bytes = VectorBytes(slot, sizeof(Number));
    std::vector<Number> numbers(bytes.size() / sizeof(Number));
    if (!bytes.empty()) std::memcpy(numbers.data(), bytes.data(), bytes.size());
    return numbers;
  }

  // Reads a string, or a vector of bytes.
  std::string_view Bytes(int slot) const { return VectorBytes(slot, 1); }

  Table Child(int slot) const { return Table(*node_, Follow(slot)); }

 private:
  // These give an address, or 0 if there is none.
  uintptr_t Field(int slot) const;
  uintptr_t Follow(int slot) const;

  std::string_view VectorBytes(int slot, std::size_t item_size) const;
  void Copy(uintptr_t address, void* destination, std::size_t size) const;

  template <typename Number>
  Number Read(uintptr_t address, Number fallback = {}) const {
    Copy(address, &fallback, sizeof(Number));
    return fallback;
  }

  const StoredNode* node_;
  uintptr_t address_;
};

// This lives only while its node is added to the graph, so a kernel must copy what it needs.
class StoredNode {
 public:
  // Without an allocation the file's extent is unknown, and its offsets are trusted.
  StoredNode(const tflite::Model& model, const tflite::Allocation* allocation, int subgraph,
             const tflite::Operator& op);

  const tflite::Operator& op() const { return op_; }

  // Returns null for an omitted operand, or one that the subgraph does not have.
  const tflite::Tensor* tensor(int index) const;

  // Returns the op's options, from whichever of the schema's two unions has them.
  Table options() const;

  // These return an operand's QuantizationParameters.
  Table InputQuantization(int position) const;
  Table OutputQuantization(int position) const;

  // Gives the newer fields of a table that the tree's accessors have found.
  Table TableAt(const void* address) const;

  // Tells whether anything that was read so far lay outside the file.
  bool damaged() const { return damaged_; }

 private:
  friend class Table;

  bool Holds(uintptr_t address, uint64_t size) const;

  const tflite::Model& model_;
  const int subgraph_;
  const tflite::Operator& op_;
  const uintptr_t file_start_;
  const uintptr_t file_end_;
  mutable bool damaged_ = false;
};

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_RUNTIME_STORED_NODE_H_
