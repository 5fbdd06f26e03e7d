#include "variants/subtraction/alard/solve_on_gpu.hpp"

#include "variants/subtraction/engine/placement.hpp"
#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {
namespace {

// A few pixels stand for each image, so that a timed job moves no more than the command's own does. Only a
// full check brings the images to the host.
class SolveOnGpu final : public ObservedSolve<Subtraction> {
 public:
  SolveOnGpu(const Pair& pair, Difference& output)
      : ObservedSolve(pair, output),
        points_(EvenSample(output.view(), 0, 32).points()),
        pixels_(points_.size()) {}

  std::vector<std::span<std::byte>> watched_bytes() override {
    std::vector<std::span<std::byte>> fields = ObservedSolve::watched_bytes();
    // A probe reads only a few words of a long field, so each pixel is a field of its own.
    for (PixelValues& pixel : pixels_) {
      for (float* value : {&pixel.value, &pixel.noise})
        fields.push_back(std::as_writable_bytes(std::span(value, 1)));
      fields.push_back(std::as_writable_bytes(std::span(&pixel.mask, 1)).first(sizeof(std::uint16_t)));
    }
    return fields;
  }

  void send_watched() override {
    Difference& output = ObservedSolve::output();
    const OutputPlanes planes = output.planes();
    const auto write = [&]<class T>(T* plane, auto member) {
      std::vector<typename WritePixel<T>::Item> items(points_.size());
      for (std::size_t k = 0; k < points_.size(); ++k)
        items[k] = {output.view().index(points_[k]), static_cast<T>(pixels_[k].*member)};
      output.workspace.each(items, WritePixel<T>{plane});
    };
    write(planes.difference, &PixelValues::value);
    write(planes.noise, &PixelValues::noise);
    write(planes.mask, &PixelValues::mask);
  }

  void fetch_watched() override { pixels_ = read_pixels(ObservedSolve::output(), points_); }

  const Pair& input() override {
    const Pair& own = ObservedSolve::input();
    if (!input_)
      input_ = {{copy_to_host(own.exposures[Template]), copy_to_host(own.exposures[Science])}, own.options};
    return *input_;
  }

  Difference& output() override {
    if (!output_) bring_to_host(output_.emplace(ObservedSolve::output()));
    return *output_;
  }

 private:
  std::vector<Point> points_;
  std::vector<PixelValues> pixels_;
  std::optional<Pair> input_;
  std::optional<Difference> output_;
};

}  // namespace

std::unique_ptr<ObservedSolve<Subtraction>> solve_on_gpu(const Pair& pair, Difference& output) {
  return pair.workspace().is_gpu() ? std::make_unique<SolveOnGpu>(pair, output) : nullptr;
}

}  // namespace reprise::subtraction
