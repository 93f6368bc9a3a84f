// The ops that take tensors out of a tensor list. A place that was never set reads as zeros.
#include <algorithm>
#include <numeric>

#include "kernels/flex/list_operands.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

// The list is the first input, and the last says what is known of its items' shape.
class ListReader : public Kernel {
 public:
  bool CanSizeOutputsEarly(Node) const override { return false; }

  TfLiteStatus Prepare(Node node) final {
    TF_LITE_ENSURE_STATUS(list_.ReadFrom(node, node.input(0)));
    Shape shape;
    TF_LITE_ENSURE_STATUS(Choose(node, shape));
    PartialShape item_shape;
    TF_LITE_ENSURE_STATUS(FindItemShape(node, item_shape));
    shape.insert(shape.end(), item_shape->begin(), item_shape->end());
    return node.Resize(Values(node), shape);
  }

  TfLiteStatus Run(Node node) override {
    TfLiteTensor& values = Values(node);
    char* place = ValuesOf<char>(values);
    for (const int64_t index : chosen_) {
      const std::size_t item_size = values.bytes / chosen_.size();
      const Item* item = list_.at(index);
      place = item ? std::copy_n(item->bytes.data(), item_size, place)
                   : std::fill_n(place, item_size, 0);
    }
    return kTfLiteOk;
  }

 protected:
  // Sets `chosen_`, and the axes that the output has before those of an item.
  virtual TfLiteStatus Choose(Node node, Shape& outer_axes) = 0;

  TensorList list_;
  std::vector<int64_t> chosen_;

 private:
  static TfLiteTensor& Values(Node node) { return node.output(node.output_count() - 1); }

  static bool IsKnown(const PartialShape& shape) {
    return shape && std::all_of(shape->begin(), shape->end(), [](int size) { return size >= 0; });
  }

  TfLiteStatus FindItemShape(Node node, PartialShape& shape) const {
    shape = ReadPartialShape(node.input(node.input_count() - 1));
    bool agree = Merge(shape, list_.item_shape());
    for (const int64_t index : chosen_) {
      REQUIRE(node, 0 <= index && index < list_.size(), "A list of %d has no item %d.",
              list_.size(), int(index));
      const Item* item = list_.at(index);
      if (!item) continue;
      REQUIRE(node, item->type == Values(node).type, "The list holds items of another type.");
      agree &= Merge(shape, item->shape);
    }
    for (int index = 0; index < list_.size() && !IsKnown(shape); ++index) {
      if (const Item* other = list_.at(index)) agree &= Merge(shape, other->shape);
    }
    REQUIRE(node, agree, "The list's items differ in shape.");
    REQUIRE(node, IsKnown(shape), "The list has no item, and does not say what shape one has.");
    return kTfLiteOk;
  }
};

class GetItem : public ListReader {
  TfLiteStatus Choose(Node node, Shape&) override {
    chosen_ = ReadIntegers(node.input(1));
    REQUIRE(node, chosen_.size() == 1, "The index must be one number.");
    return kTfLiteOk;
  }
};

class Gather : public ListReader {
  TfLiteStatus Choose(Node node, Shape& outer_axes) override {
    chosen_ = ReadIntegers(node.input(1));
    outer_axes = {int(chosen_.size())};
    return kTfLiteOk;
  }
};

class Stack : public ListReader {
  TfLiteStatus Choose(Node, Shape& outer_axes) override {
    chosen_.resize(list_.size());
    std::iota(chosen_.begin(), chosen_.end(), 0);
    outer_axes = {list_.size()};
    return kTfLiteOk;
  }
};

// The outputs are the shorter list, and the item.
class PopBack : public ListReader {
  TfLiteStatus Choose(Node node, Shape&) override {
    chosen_ = {list_.size() - 1};
    return node.Resize(node.output(0), {});
  }

  TfLiteStatus Run(Node node) override {
    TF_LITE_ENSURE_STATUS(ListReader::Run(node));
    TF_LITE_ENSURE_STATUS(list_.Resize(node, list_.size() - 1));
    return list_.WriteTo(node.output(0));
  }
};

class Length : public Kernel {
  TfLiteStatus Prepare(Node node) override { return node.Resize(node.output(), {}); }

  TfLiteStatus Run(Node node) override {
    TensorList list;
    TF_LITE_ENSURE_STATUS(list.ReadFrom(node, node.input(0)));
    *ValuesOf<int32_t>(node.output()) = list.size();
    return kTfLiteOk;
  }
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexTensorListGather() { return RegistrationOf<flex::Gather>(); }
TfLiteRegistration* RegisterFlexTensorListGetItem() { return RegistrationOf<flex::GetItem>(); }
TfLiteRegistration* RegisterFlexTensorListLength() { return RegistrationOf<flex::Length>(); }
TfLiteRegistration* RegisterFlexTensorListPopBack() { return RegistrationOf<flex::PopBack>(); }
TfLiteRegistration* RegisterFlexTensorListStack() { return RegistrationOf<flex::Stack>(); }

}  // namespace tflite_builder::kernels
