// A tensor list, as a tensor of the type "variant" holds it.
//
// A loop copies such a tensor byte by byte, several times in each turn. So the bytes only number
// the items, which lie in a store. The node that starts a list owns the store, and every list that
// is made from that one adds its items there.
#ifndef TFLITE_BUILDER_KERNELS_FLEX_TENSOR_LIST_H_
#define TFLITE_BUILDER_KERNELS_FLEX_TENSOR_LIST_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/kernel.h"

namespace tflite_builder::kernels::flex {

// A size of -1 is not known. With no value, the rank is not known either.
using PartialShape = std::optional<Shape>;

struct Item {
  TfLiteType type;
  Shape shape;
  std::vector<char> bytes;
};

// A model's own bytes could pose as a list, so a list names its store by a number, not an address.
class ItemStore {
 public:
  explicit ItemStore(PartialShape item_shape);
  ItemStore(const ItemStore&) = delete;
  ~ItemStore();

  // Returns null if there is no such store, or none any more.
  static ItemStore* WithNumber(uint64_t number);

  const uint64_t number;
  const PartialShape item_shape;
  std::vector<Item> items;
};

class TensorList {
 public:
  TensorList() = default;
  explicit TensorList(ItemStore& store) : store_(&store) {}

  TfLiteStatus ReadFrom(Node node, const TfLiteTensor& tensor);
  TfLiteStatus WriteTo(TfLiteTensor& tensor) const;

  int size() const { return slots_.size(); }
  const PartialShape& item_shape() const { return store_->item_shape; }

  // Returns null if nothing has been put in that place.
  const Item* at(int index) const;

  void Set(int index, Item item);
  TfLiteStatus Resize(Node node, int64_t size);

 private:
  ItemStore* store_ = nullptr;
  std::vector<uint32_t> slots_;  // Each is an index into the store's items, or lies beyond them.
};

}  // namespace tflite_builder::kernels::flex

#endif  // TFLITE_BUILDER_KERNELS_FLEX_TENSOR_LIST_H_
