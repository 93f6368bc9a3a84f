#include "kernels/flex/tensor_list.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

#include "kernels/support/tensors.h"

namespace tflite_builder::kernels::flex {
namespace {

constexpr uint32_t kEmptySlot = UINT32_MAX;
constexpr int kMostItems = 1 << 24;

// Interpreters on several threads share this.
struct LiveStores {
  std::mutex mutex;
  std::vector<ItemStore*> stores;
};

LiveStores& Live() {
  // It is never destroyed, because a program's own static interpreter may outlast it.
  static LiveStores& live = *new LiveStores;
  return live;
}

std::atomic<uint64_t> next_number = 1;

}  // namespace

ItemStore::ItemStore(PartialShape item_shape)
    : number(next_number++), item_shape(std::move(item_shape)) {
  const std::lock_guard lock(Live().mutex);
  Live().stores.push_back(this);
}

ItemStore::~ItemStore() {
  const std::lock_guard lock(Live().mutex);
  Live().stores.erase(std::find(Live().stores.begin(), Live().stores.end(), this));
}

ItemStore* ItemStore::WithNumber(uint64_t number) {
  const std::lock_guard lock(Live().mutex);
  for (ItemStore* store : Live().stores) {
    if (store->number == number) return store;
  }
  return nullptr;
}

TfLiteStatus TensorList::ReadFrom(Node node, const TfLiteTensor& tensor) {
  uint64_t number = 0;
  if (tensor.bytes >= sizeof(number)) std::memcpy(&number, tensor.data.raw, sizeof(number));
  store_ = ItemStore::WithNumber(number);
  REQUIRE(node, store_,
          "This is no tensor list, or the node that started it has run again since. A list cannot "
          "be a constant or an input of the model.");
  slots_.resize((tensor.bytes - sizeof(number)) / sizeof(uint32_t));
  std::copy_n(tensor.data.raw + sizeof(number), slots_.size() * sizeof(uint32_t),
              reinterpret_cast<char*>(slots_.data()));
  return kTfLiteOk;
}

TfLiteStatus TensorList::WriteTo(TfLiteTensor& tensor) const {
  constexpr std::size_t kNumberSize = sizeof(store_->number);
  const std::size_t slots_size = slots_.size() * sizeof(uint32_t);
  if (tensor.allocation_type != kTfLiteDynamic) return kTfLiteError;
  TF_LITE_ENSURE_STATUS(TfLiteTensorRealloc(kNumberSize + slots_size, &tensor));
  std::memcpy(tensor.data.raw, &store_->number, kNumberSize);
  std::copy_n(reinterpret_cast<const char*>(slots_.data()), slots_size,
              tensor.data.raw + kNumberSize);
  return kTfLiteOk;
}

const Item* TensorList::at(int index) const {
  return slots_[index] < store_->items.size() ? &store_->items[slots_[index]] : nullptr;
}

void TensorList::Set(int index, Item item) {
  slots_[index] = store_->items.size();
  store_->items.push_back(std::move(item));
}

TfLiteStatus TensorList::Resize(Node node, int64_t size) {
  REQUIRE(node, 0 <= size && size <= kMostItems, "A list must have from 0 to %d items.",
          kMostItems);
  slots_.resize(size, kEmptySlot);
  return kTfLiteOk;
}

}  // namespace tflite_builder::kernels::flex
