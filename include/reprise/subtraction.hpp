// Alard-Lupton image subtraction. Link `reprise::subtraction`, and see common.hpp.
#pragma once

#include <cstdint>
#include <memory>
#include <reprise/array.hpp>
#include <reprise/common.hpp>
#include <span>

namespace reprise {

/// Fits the model that its settings give, which by default is HOTPANTS's.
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

  /// Room for the outputs, row after row. One that is null is not written.
  struct Images {
    float* difference = nullptr;
    float* noise = nullptr;
    std::uint16_t* mask = nullptr;
  };

  struct Fit : RunInfo {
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

  /// The same for the caller's arrays, which may overwrite science() and template_image(). Both arrays and
  /// the outputs must be on the host, or all on this object's GPU. In that case no image leaves the GPU.
  Fit run(const ArrayView& science, const ArrayView& template_image, const Images& outputs);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// All of `reprise subtract`, on the caller's arrays. It measures each image's limits and noise, masks cosmic
/// rays, suits the model to the stars, and judges the fit. An image on a GPU stays there. The template is
/// copied and surveyed once, for any number of science images.
class TemplateSubtractor {
 public:
  /// Each array has the axes row and column.
  struct Frame {
    ArrayView pixels;                ///< A NaN is a bad pixel.
    std::optional<ArrayView> noise;  ///< Standard deviations, in place of the gain's model.
    std::optional<ArrayView> mask;   ///< A pixel is bad unless this is 0.
    Settings header;                 ///< The values of its FITS header, such as {{"GAIN", "2.5"}}.
  };

  struct Result : RunInfo {
    /// It owns the three images, which are on the host. They are empty if they stayed on a GPU.
    std::shared_ptr<void> storage;
    std::span<float> difference;  ///< Science minus template; 1e-30 where it is unusable.
    std::span<float> noise;
    std::span<std::uint16_t> mask;  ///< HOTPANTS's bits.
    double kernel_sum = 0;
    bool template_was_convolved = false;
    int kernel_order = 0;
    int kernel_width = 0;
    double science_seeing = 0;  ///< The stars' full width at half height, in pixels.
    double template_seeing = 0;
    int substamps = 0;
    double difference_sigma = 0;  ///< The scatter of the difference.
    double predicted_sigma = 0;   ///< The mean of the noise image.
    bool poor_fit = false;
    std::vector<std::string> warnings;  ///< Why the result may mislead.
  };

  /// The settings are the command's, such as kernel_order and science_gain. With no processor, it works on
  /// the GPU that holds the template, or else on that of the science image, or else where the command would.
  /// No array may lie on another GPU.
  TemplateSubtractor(const Frame& template_image, std::optional<Processor> processor,
                     const Settings& settings = {});
  TemplateSubtractor(TemplateSubtractor&&) noexcept;
  TemplateSubtractor& operator=(TemplateSubtractor&&) noexcept;
  ~TemplateSubtractor();

  /// The image must be aligned with the template, and have its shape. The result's images are also written
  /// to `copies`, which must lie where the science image's pixels do, after the work on their stream. If that
  /// is the GPU that does the work, and `copies` names any image, then none comes to the host.
  Result run(const Frame& science, const ImageSubtractor::Images& copies = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise
