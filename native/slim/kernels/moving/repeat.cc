// TILE, BROADCAST_TO and FILL, which make a larger tensor from copies of a smaller one.
#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"

namespace tflite_builder::kernels {
namespace {

TfLiteStatus ReadShape(Node node, int position, Sizes& sizes) {
  REQUIRE(node, RankOf(node.input(position)) == 1, "The shape must be a vector.");
  return ReadOperand(node, position, ElementCount(node.input(position)), sizes);
}

class Tile : public SizedByInputs<1> {
 public:
  TfLiteStatus Prepare(Node node) override {
    Sizes sizes = SizesOf(node.input(0));
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 1, sizes.size(), copies_));
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      REQUIRE(node, copies_[axis] >= 0, "Axis %zu has a negative number of copies.", axis);
      sizes[axis] *= copies_[axis];
    }
    return SizeOutput(node, sizes);
  }

  // Tiling is broadcasting, once each axis has another before it that counts its copies.
  TfLiteStatus Run(Node node) override {
    Shape tile, box;
    for (std::size_t axis = 0; axis < copies_.size(); ++axis) {
      const int size = node.input(0).dims->data[axis];
      tile.insert(tile.end(), {1, size});
      box.insert(box.end(), {static_cast<int>(copies_[axis]), size});
    }
    Copier(node.input(0), node.output()).CopyBox(box, Broadcasting(tile, box.size()), InOrder(box));
    return kTfLiteOk;
  }

 private:
  Sizes copies_;
};

class BroadcastTo : public SizedByInputs<1> {
 public:
  TfLiteStatus Prepare(Node node) override {
    const Sizes small = SizesOf(node.input(0));
    Sizes sizes;
    TF_LITE_ENSURE_STATUS(ReadShape(node, 1, sizes));
    REQUIRE(node, small.size() <= sizes.size(), "The shape has fewer axes than the input.");
    const std::size_t new_axes = sizes.size() - small.size();
    for (std::size_t axis = 0; axis < small.size(); ++axis) {
      REQUIRE(node, small[axis] == 1 || small[axis] == sizes[new_axes + axis],
              "Axis %zu of the input cannot be broadcast to the shape.", axis);
    }
    return SizeOutput(node, sizes);
  }

  TfLiteStatus Run(Node node) override {
    const Shape box = ShapeOf(node.output());
    const Walk from = Broadcasting(ShapeOf(node.input(0)), box.size());
    Copier(node.input(0), node.output()).CopyBox(box, from, InOrder(box));
    return kTfLiteOk;
  }
};

class Fill : public SizedByInputs<0> {
 public:
  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, ElementCount(node.input(1)) == 1, "The filling must be a single value.");
    TF_LITE_ENSURE_STATUS(RequireSameScale(node, node.input(1), node.output()));
    Sizes sizes;
    TF_LITE_ENSURE_STATUS(ReadShape(node, 0, sizes));
    return SizeOutput(node, sizes);
  }

  TfLiteStatus Run(Node node) override {
    FillWith(node.input(1).data.data, node.output());
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterTile() { return RegistrationOf<Tile>(); }
TfLiteRegistration* RegisterBroadcastTo() { return RegistrationOf<BroadcastTo>(); }
TfLiteRegistration* RegisterFill() { return RegistrationOf<Fill>(); }

}  // namespace tflite_builder::kernels
