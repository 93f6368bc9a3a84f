// The discrete Fourier transform of one length.
#ifndef TFLITE_BUILDER_KERNELS_FLEX_FOURIER_PLAN_H_
#define TFLITE_BUILDER_KERNELS_FLEX_FOURIER_PLAN_H_

#include <cmath>
#include <complex>
#include <cstdint>
#include <vector>

namespace tflite_builder::kernels::flex {

using Complex = std::complex<double>;

// It splits a length into its prime factors, so it takes time in proportion to the length times
// the sum of those.
class FourierPlan {
 public:
  FourierPlan(int length, bool is_inverse) : roots_(length), terms_(length) {
    const double turn = (is_inverse ? 2 : -2) * M_PI;
    for (int power = 0; power < length; ++power) {
      roots_[power] = {std::cos(turn * power / length), std::sin(turn * power / length)};
    }
  }

  int length() const { return roots_.size(); }

  // The signal's values lie `stride` apart. Neither direction divides by the length.
  void Transform(const Complex* signal, int64_t stride, Complex* spectrum) {
    Transform(signal, stride, length(), spectrum);
  }

 private:
  static int SmallestFactor(int number) {
    for (int factor = 2; factor <= number / factor; ++factor) {
      if (number % factor == 0) return factor;
    }
    return number;
  }

  // The operator would call a slow function that looks after infinities.
  static Complex Product(Complex a, Complex b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  }

  // Deals the values out into parts, transforms each part, and joins their spectra.
  void Transform(const Complex* signal, int64_t stride, int count, Complex* spectrum) {
    if (count == 1) {
      *spectrum = *signal;
      return;
    }
    const int parts = SmallestFactor(count);
    const int part_length = count / parts;
    for (int part = 0; part < parts; ++part) {
      Transform(signal + part * stride, stride * parts, part_length, spectrum + part * part_length);
    }
    const int root_step = length() / count;
    for (int offset = 0; offset < part_length; ++offset) {
      for (int part = 0; part < parts; ++part) terms_[part] = spectrum[part * part_length + offset];
      for (int frequency = offset; frequency < count; frequency += part_length) {
        Complex sum = terms_[0];
        int64_t power = 0;
        for (int part = 1; part < parts; ++part) {
          power += frequency;
          if (power >= count) power -= count;
          sum += Product(terms_[part], roots_[power * root_step]);
        }
        spectrum[frequency] = sum;
      }
    }
  }

  std::vector<Complex> roots_;
  std::vector<Complex> terms_;
};

}  // namespace tflite_builder::kernels::flex

#endif  // TFLITE_BUILDER_KERNELS_FLEX_FOURIER_PLAN_H_
