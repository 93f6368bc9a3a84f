// The ops with which a model looks closer at one part of an image, such as an eye.
//
// Landmarks2TransformMatrix frames some landmarks, and gives the matrix from a crop's coordinates
// to the image's. TransformTensorBilinear cuts that crop out. TransformLandmarks brings what was
// found in the crop back to the image.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/mediapipe/images.h"
#include "kernels/mediapipe/options.h"

namespace tflite_builder::kernels {
namespace mediapipe {
namespace {

constexpr int kMatrixSide = 4;

struct Point {
  float x;
  float y;
};

// Only x and y are transformed, so the matrix's other rows and its column for z are not read.
Point Transform(const float* matrix, Point point) {
  const float* x_row = matrix;
  const float* y_row = matrix + kMatrixSide;
  return {x_row[0] * point.x + x_row[1] * point.y + x_row[3],
          y_row[0] * point.x + y_row[1] * point.y + y_row[3]};
}

TfLiteStatus CheckMatrix(Node node, const TfLiteTensor& matrix) {
  const Shape wanted = {1, kMatrixSide, kMatrixSide};
  REQUIRE(node, ShapeOf(matrix) == wanted, "The matrix must have the shape [1, 4, 4].");
  return kTfLiteOk;
}

struct Rotation {
  explicit Rotation(float radians) : cosine(std::cos(radians)), sine(std::sin(radians)) {}

  Point Apply(Point point) const {
    return {cosine * point.x - sine * point.y, sine * point.x + cosine * point.y};
  }

  float cosine;
  float sine;
};

class LandmarksToMatrix : public Kernel {
 public:
  explicit LandmarksToMatrix(std::string_view options) : LandmarksToMatrix(NamedOptions(options)) {}

  TfLiteStatus Prepare(Node node) override {
    const Shape shape = ShapeOf(node.input(0));
    REQUIRE(node, shape.size() == 3 && shape[0] == 1 && shape[2] == kCoordinates,
            "The landmarks must have the shape [1, N, 3].");
    REQUIRE(node, crop_width_ > 0 && crop_height_ > 0 && scale_x_ > 0 && scale_y_ > 0,
            "The options output_width, output_height, scale_x and scale_y must be positive.");
    REQUIRE(node, std::isfinite(target_angle_), "The option target_rotation_radians is no number.");
    REQUIRE(node, !framed_.empty(), "The option subset_idxs names no landmark.");
    const auto exists = [&](int landmark) { return landmark >= 0 && landmark < shape[1]; };
    REQUIRE(node,
            exists(left_) && exists(right_) && std::all_of(framed_.begin(), framed_.end(), exists),
            "An option names a landmark that is not among the %d.", shape[1]);
    return node.Resize(node.output(), {1, kMatrixSide, kMatrixSide});
  }

  TfLiteStatus Run(Node node) override {
    const auto landmark = [&](int64_t index) {
      const float* coordinates = ValuesOf<float>(node.input(0)) + index * kCoordinates;
      return Point{coordinates[0], coordinates[1]};
    };

    // The crop is tilted so that, in it, the line from left to right has the target's angle.
    const Point left = landmark(left_);
    const Point right = landmark(right_);
    const float tilt = std::atan2(right.y - left.y, right.x - left.x) - target_angle_;
    const Rotation to_crop(-tilt);
    const Rotation to_image(tilt);

    Point low = to_crop.Apply(landmark(framed_.front()));
    Point high = low;
    for (const int index : framed_) {
      const Point point = to_crop.Apply(landmark(index));
      low = {std::min(low.x, point.x), std::min(low.y, point.y)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }

    // The frame grows around its centre.
    const float width = (high.x - low.x) * scale_x_;
    const float height = (high.y - low.y) * scale_y_;
    const Point corner =
        to_image.Apply({(low.x + high.x - width) / 2, (low.y + high.y - height) / 2});
    const Point step_across = to_image.Apply({width / crop_width_, 0});
    const Point step_down = to_image.Apply({0, height / crop_height_});
    const float matrix[kMatrixSide][kMatrixSide] = {{step_across.x, step_down.x, 0, corner.x},
                                                    {step_across.y, step_down.y, 0, corner.y},
                                                    {0, 0, 1, 0},
                                                    {0, 0, 0, 1}};
    std::memcpy(ValuesOf<float>(node.output()), matrix, sizeof(matrix));
    return kTfLiteOk;
  }

 private:
  static constexpr int kCoordinates = 3;

  explicit LandmarksToMatrix(const NamedOptions& options)
      : framed_(options.Naturals("subset_idxs")),
        left_(options.Natural("left_rotation_idx")),
        right_(options.Natural("right_rotation_idx")),
        crop_width_(options.Natural("output_width")),
        crop_height_(options.Natural("output_height")),
        target_angle_(options.Number("target_rotation_radians")),
        scale_x_(options.Number("scale_x")),
        scale_y_(options.Number("scale_y")) {}

  const std::vector<int> framed_;
  const int left_;
  const int right_;
  const int crop_width_;
  const int crop_height_;
  const float target_angle_;
  const float scale_x_;
  const float scale_y_;
};

class TransformTensorBilinear : public Kernel {
 public:
  explicit TransformTensorBilinear(std::string_view stored_options) {
    const NamedOptions options(stored_options);
    height_ = options.Natural("output_height");
    width_ = options.Natural("output_width");
  }

  TfLiteStatus Prepare(Node node) override {
    const Shape shape = ShapeOf(node.input(0));
    REQUIRE(node, shape.size() == 4 && shape[0] == 1,
            "The image must have the shape [1, H, W, C].");
    TF_LITE_ENSURE_STATUS(CheckMatrix(node, node.input(1)));
    // MediaPipe goes by the declared shape, so options that differ from it have no one meaning.
    const Shape declared = ShapeOf(node.output());
    REQUIRE(node, declared.size() == 4 && declared[1] == height_ && declared[2] == width_,
            "The options output_height and output_width must match the output's shape.");
    return node.Resize(node.output(), {1, height_, width_, shape[3]});
  }

  TfLiteStatus Run(Node node) override {
    const float* matrix = ValuesOf<float>(node.input(1));
    const ImageShape output(node.output());
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        // To the matrix, a pixel's centre lies half a pixel past its index.
        const Point centre = Transform(matrix, {x + 0.5f, y + 0.5f});
        float* results = ValuesOf<float>(node.output()) + output.Offset(0, y, x);
        Sample(node.input(0), centre.x - 0.5f, centre.y - 0.5f, results);
      }
    }
    return kTfLiteOk;
  }

 private:
  // Blends the four pixels around (x, y). Beyond the centres of the outer pixels, all is zero.
  // The coordinates are doubles so that they compare exactly with sides of any size.
  static void Sample(const TfLiteTensor& tensor, double x, double y, float* results) {
    const ImageShape image(tensor);
    const bool is_inside = x >= 0 && x <= image.width - 1 && y >= 0 && y <= image.height - 1;
    if (!is_inside) {
      std::fill_n(results, image.channels, 0.0f);
      return;
    }
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    const int right = std::min(left + 1, image.width - 1);
    const int bottom = std::min(top + 1, image.height - 1);
    const float right_share = x - left;
    const float bottom_share = y - top;
    const float* values = ValuesOf<float>(tensor);
    const float* top_left = values + image.Offset(0, top, left);
    const float* top_right = values + image.Offset(0, top, right);
    const float* bottom_left = values + image.Offset(0, bottom, left);
    const float* bottom_right = values + image.Offset(0, bottom, right);
    for (int channel = 0; channel < image.channels; ++channel) {
      const float upper = Blend(top_left[channel], top_right[channel], right_share);
      const float lower = Blend(bottom_left[channel], bottom_right[channel], right_share);
      results[channel] = Blend(upper, lower, bottom_share);
    }
  }

  static float Blend(float first, float second, float second_share) {
    return first * (1 - second_share) + second * second_share;
  }

  int height_;
  int width_;
};

class TransformLandmarks : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    const Shape shape = ShapeOf(node.input(0));
    REQUIRE(node, shape.size() == 3 && shape[0] == 1 && (shape[2] == 2 || shape[2] == 3),
            "The landmarks must have the shape [1, N, 2] or [1, N, 3].");
    TF_LITE_ENSURE_STATUS(CheckMatrix(node, node.input(1)));
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    const int coordinates = node.input(0).dims->data[2];
    const int64_t count = ElementCount(node.input(0));
    float* results = ValuesOf<float>(node.output());
    // The copy carries z over.
    std::copy_n(ValuesOf<float>(node.input(0)), count, results);
    for (float* landmark = results; landmark != results + count; landmark += coordinates) {
      const Point moved = Transform(ValuesOf<float>(node.input(1)), {landmark[0], landmark[1]});
      landmark[0] = moved.x;
      landmark[1] = moved.y;
    }
    return kTfLiteOk;
  }
};

}  // namespace
}  // namespace mediapipe

TfLiteRegistration* RegisterLandmarks2TransformMatrix() {
  return RegistrationOf<mediapipe::LandmarksToMatrix>();
}

TfLiteRegistration* RegisterTransformTensorBilinear() {
  return RegistrationOf<mediapipe::TransformTensorBilinear>();
}

TfLiteRegistration* RegisterTransformLandmarks() {
  return RegistrationOf<mediapipe::TransformLandmarks>();
}

}  // namespace tflite_builder::kernels
