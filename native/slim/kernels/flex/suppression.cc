// CombinedNonMaxSuppression thins out the boxes of each class, and keeps each image's best.
#include <algorithm>
#include <cstring>

#include "kernels/flex/node_def.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

enum Input { kBoxes, kScores, kMostOfEachClass, kMostInAll, kOverlapLimit, kScoreLimit, kInputs };
enum Output { kKeptBoxes, kKeptScores, kKeptClasses, kKeptCounts };

constexpr int kCoordinates = 4;

struct Detection {
  const float* box;
  float score;
  int category;
};

void SortByScore(std::vector<Detection>& detections) {
  std::stable_sort(detections.begin(), detections.end(),
                   [](const Detection& a, const Detection& b) { return a.score > b.score; });
}

// Returns the area that two boxes share, over the area that they cover together. A box is any two
// of its opposite corners.
float Overlap(const float* a, const float* b) {
  float area_of_a = 1, area_of_b = 1, shared = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const auto [a_low, a_high] = std::minmax(a[axis], a[axis + 2]);
    const auto [b_low, b_high] = std::minmax(b[axis], b[axis + 2]);
    area_of_a *= a_high - a_low;
    area_of_b *= b_high - b_low;
    shared *= std::max(0.0f, std::min(a_high, b_high) - std::max(a_low, b_low));
  }
  return area_of_a > 0 && area_of_b > 0 ? shared / (area_of_a + area_of_b - shared) : 0;
}

class CombinedNonMaxSuppression : public Kernel {
 public:
  explicit CombinedNonMaxSuppression(std::string_view options) {
    const NodeDef definition(options);
    pads_each_class_ = definition.Flag("pad_per_class", false);
    clips_ = definition.Flag("clip_boxes", true);
  }

  bool CanSizeOutputsEarly(Node node) const override {
    return IsConstant(node.input(kMostOfEachClass)) && IsConstant(node.input(kMostInAll));
  }

  TfLiteStatus Prepare(Node node) override {
    const Shape boxes = ShapeOf(node.input(kBoxes));
    const Shape scores = ShapeOf(node.input(kScores));
    REQUIRE(node, scores.size() == 3, "The scores must be [images, boxes, classes].");
    const auto has_boxes = [&](int count) {
      return boxes == Shape{scores[0], scores[1], count, kCoordinates};
    };
    REQUIRE(node, has_boxes(1) || has_boxes(scores[2]),
            "For these scores, the boxes must be [%d, %d, 1 or %d, 4].", scores[0], scores[1],
            scores[2]);
    for (int limit = kMostOfEachClass; limit < kInputs; ++limit) {
      REQUIRE(node, ElementCount(node.input(limit)) == 1, "Each limit must be one number.");
    }
    const int64_t most_of_each = *ValuesOf<int32_t>(node.input(kMostOfEachClass));
    int room = *ValuesOf<int32_t>(node.input(kMostInAll));
    REQUIRE(node, most_of_each > 0 && room > 0, "The numbers of boxes to keep must be positive.");
    if (pads_each_class_) room = std::min<int64_t>(room, most_of_each * scores[2]);

    TF_LITE_ENSURE_STATUS(node.Resize(node.output(kKeptBoxes), {scores[0], room, kCoordinates}));
    TF_LITE_ENSURE_STATUS(node.Resize(node.output(kKeptScores), {scores[0], room}));
    TF_LITE_ENSURE_STATUS(node.Resize(node.output(kKeptClasses), {scores[0], room}));
    return node.Resize(node.output(kKeptCounts), {scores[0]});
  }

  TfLiteStatus Run(Node node) override {
    for (const Output padded : {kKeptBoxes, kKeptScores, kKeptClasses}) {
      std::fill_n(ValuesOf<float>(node.output(padded)), ElementCount(node.output(padded)), 0);
    }
    const Shape scores = ShapeOf(node.input(kScores));
    for (int image = 0; image < scores[0]; ++image) {
      std::vector<Detection> kept;
      for (int category = 0; category < scores[2]; ++category) Thin(node, image, category, kept);
      SortByScore(kept);
      Write(node, image, kept);
    }
    return kTfLiteOk;
  }

 private:
  // Adds one class's boxes to `kept`, from the best down, unless one overlaps a better one.
  static void Thin(Node node, int64_t image, int category, std::vector<Detection>& kept) {
    const Shape boxes = ShapeOf(node.input(kBoxes));
    const int classes = ShapeOf(node.input(kScores))[2];
    std::vector<Detection> candidates;
    for (int64_t row = image * boxes[1]; row < (image + 1) * boxes[1]; ++row) {
      const float score = ValuesOf<float>(node.input(kScores))[row * classes + category];
      const int64_t box = row * boxes[2] + category % boxes[2];
      if (!(score > *ValuesOf<float>(node.input(kScoreLimit)))) continue;
      candidates.push_back(
          {ValuesOf<float>(node.input(kBoxes)) + kCoordinates * box, score, category});
    }
    SortByScore(candidates);

    const std::size_t first = kept.size();
    const std::size_t most = *ValuesOf<int32_t>(node.input(kMostOfEachClass));
    const float limit = *ValuesOf<float>(node.input(kOverlapLimit));
    for (const Detection& candidate : candidates) {
      if (kept.size() - first == most) return;
      const auto hides = [&](const Detection& better) {
        return Overlap(better.box, candidate.box) > limit;
      };
      if (std::none_of(kept.begin() + first, kept.end(), hides)) kept.push_back(candidate);
    }
  }

  void Write(Node node, int64_t image, const std::vector<Detection>& kept) const {
    const int room = ShapeOf(node.output(kKeptScores))[1];
    const int count = std::min<std::size_t>(room, kept.size());
    ValuesOf<int32_t>(node.output(kKeptCounts))[image] = count;
    for (int rank = 0; rank < count; ++rank) {
      const int64_t row = image * room + rank;
      ValuesOf<float>(node.output(kKeptScores))[row] = kept[rank].score;
      ValuesOf<float>(node.output(kKeptClasses))[row] = kept[rank].category;
      std::transform(kept[rank].box, kept[rank].box + kCoordinates,
                     ValuesOf<float>(node.output(kKeptBoxes)) + kCoordinates * row,
                     [&](float edge) { return clips_ ? std::clamp(edge, 0.0f, 1.0f) : edge; });
    }
  }

  bool pads_each_class_;
  bool clips_;
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexCombinedNonMaxSuppression() {
  return RegistrationOf<flex::CombinedNonMaxSuppression>();
}

}  // namespace tflite_builder::kernels
