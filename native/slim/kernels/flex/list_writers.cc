// The ops that start a tensor list, or make one from another.
#include <memory>

#include "kernels/flex/list_operands.h"
#include "kernels/flex/node_def.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

// The first output is a list, which is always a dynamic scalar.
class ListWriter : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override { return node.Resize(node.output(), {}); }

  TfLiteStatus Run(Node node) final {
    TensorList list;
    TF_LITE_ENSURE_STATUS(Make(node, list));
    return list.WriteTo(node.output());
  }

 protected:
  virtual TfLiteStatus Make(Node node, TensorList& list) = 0;

  static TfLiteStatus Put(Node node, TensorList& list, int index, const TfLiteTensor& tensor) {
    PartialShape shape = ShapeOf(tensor);
    REQUIRE(node, Merge(shape, list.item_shape()), "The item does not have the list's shape.");
    const char* bytes = ValuesOf<char>(tensor);
    list.Set(index, {tensor.type, *shape, {bytes, bytes + tensor.bytes}});
    return kTfLiteOk;
  }
};

class ListStarter : public ListWriter {
 protected:
  // This frees the items of the node's last run.
  TensorList Start(const TfLiteTensor& item_shape) {
    store_ = std::make_unique<ItemStore>(ReadPartialShape(item_shape));
    return TensorList(*store_);
  }

 private:
  std::unique_ptr<ItemStore> store_;
};

class Empty : public ListStarter {
  TfLiteStatus Make(Node node, TensorList& list) override {
    list = Start(node.input(0));
    return kTfLiteOk;
  }
};

class Reserve : public ListStarter {
  TfLiteStatus Make(Node node, TensorList& list) override {
    int size;
    TF_LITE_ENSURE_STATUS(ReadNumber(node, 1, size));
    list = Start(node.input(0));
    return list.Resize(node, size);
  }
};

class FromTensor : public ListStarter {
  TfLiteStatus Make(Node node, TensorList& list) override {
    const TfLiteTensor& stacked = node.input(0);
    const Shape shape = ShapeOf(stacked);
    REQUIRE(node, !shape.empty(), "A scalar cannot be made into a list.");
    list = Start(node.input(1));
    TF_LITE_ENSURE_STATUS(list.Resize(node, shape[0]));
    const Shape item_shape(shape.begin() + 1, shape.end());
    const std::size_t item_size = ElementCount(item_shape) * ValueSize(stacked.type);
    for (int index = 0; index < list.size(); ++index) {
      const char* bytes = ValuesOf<char>(stacked) + index * item_size;
      list.Set(index, {stacked.type, item_shape, {bytes, bytes + item_size}});
    }
    return kTfLiteOk;
  }
};

class SetItem : public ListWriter {
 public:
  explicit SetItem(std::string_view options)
      : may_grow_(NodeDef(options).Flag("resize_if_index_out_of_bounds", false)) {}

 private:
  TfLiteStatus Make(Node node, TensorList& list) override {
    int index;
    TF_LITE_ENSURE_STATUS(list.ReadFrom(node, node.input(0)));
    TF_LITE_ENSURE_STATUS(ReadNumber(node, 1, index));
    if (may_grow_ && index >= list.size()) TF_LITE_ENSURE_STATUS(list.Resize(node, index + 1LL));
    REQUIRE(node, 0 <= index && index < list.size(), "A list of %d has no item %d.", list.size(),
            index);
    return Put(node, list, index, node.input(2));
  }

  const bool may_grow_;
};

class PushBack : public ListWriter {
  TfLiteStatus Make(Node node, TensorList& list) override {
    TF_LITE_ENSURE_STATUS(list.ReadFrom(node, node.input(0)));
    TF_LITE_ENSURE_STATUS(list.Resize(node, list.size() + 1));
    return Put(node, list, list.size() - 1, node.input(1));
  }
};

class Resize : public ListWriter {
  TfLiteStatus Make(Node node, TensorList& list) override {
    int size;
    TF_LITE_ENSURE_STATUS(list.ReadFrom(node, node.input(0)));
    TF_LITE_ENSURE_STATUS(ReadNumber(node, 1, size));
    return list.Resize(node, size);
  }
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexEmptyTensorList() { return RegistrationOf<flex::Empty>(); }
TfLiteRegistration* RegisterFlexTensorListFromTensor() {
  return RegistrationOf<flex::FromTensor>();
}
TfLiteRegistration* RegisterFlexTensorListPushBack() { return RegistrationOf<flex::PushBack>(); }
TfLiteRegistration* RegisterFlexTensorListReserve() { return RegistrationOf<flex::Reserve>(); }
TfLiteRegistration* RegisterFlexTensorListResize() { return RegistrationOf<flex::Resize>(); }
TfLiteRegistration* RegisterFlexTensorListSetItem() { return RegistrationOf<flex::SetItem>(); }

}  // namespace tflite_builder::kernels
