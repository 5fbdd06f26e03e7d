// Alard-Lupton image subtraction. Link `reprise::subtraction`, and see common.hpp.
#pragma once

#include <cstdint>
#include <memory>
#include <reprise/common.hpp>
#include <span>

namespace reprise {

class ImageSubtractor {
 public:
  struct Detector {
    float saturation = 0;  ///< Pixels at or above it are bad. The search for stars works down from it.
    float lowest = 0;      ///< Pixels at or below it are bad.
    float gain = 1;        ///< Electrons for each count.
    float read_noise = 0;  ///< In electrons.
  };

  /// The spans stay valid until the next run.
  struct Result {
    std::span<const float> difference;  ///< Science minus template; 1e-30 where it is unusable.
    std::span<const float> noise;
    std::span<const std::uint16_t> mask;  ///< HOTPANTS's bits.
    double kernel_sum = 0;
    bool template_was_convolved = false;
  };

  /// The settings are those of the kernel and the fit, such as kernel_width, kernel_order, convolve and
  /// units.
  ImageSubtractor(int width, int height, Detector science, Detector template_image, Processor processor = {},
                  const Settings& settings = {});
  ImageSubtractor(ImageSubtractor&&) noexcept;
  ImageSubtractor& operator=(ImageSubtractor&&) noexcept;
  ~ImageSubtractor();

  /// Two aligned images, row after row. A NaN is a bad pixel.
  std::span<float> science();
  std::span<float> template_image();

  /// Throws if the images have too few usable stars.
  Result run();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise
