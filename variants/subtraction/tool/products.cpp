#include "variants/subtraction/tool/products.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <list>
#include <regex>

#include "reprise/errors.hpp"
#include "support/privacy.hpp"
#include "support/text.hpp"

namespace reprise::subtraction {
namespace {

// A checksum of the name under which the image was written. Unlike the name, it always fits one card.
constexpr const char* own_name_key = "NAMECRC";

std::string name_checksum(const Path& file) {
  const std::string name = follow_links(file).filename();
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(name.data()), name.size()));
}

Path with_suffix(const Path& path, const char* suffix) {
  return path.empty() ? path : Path(path.string() + suffix);
}

bool is_fits(const Path& file) {
  static const std::regex name(R"(\.(fits?|fts)(\.gz|\.fz)?$)", std::regex::icase);
  return std::regex_search(file.filename().string(), name) || starts_as_fits(file);
}

// Other programs copy a header into the images that they make from ours, and such an image has another name.
bool is_product(const Path& file) {
  try {
    const FitsHeader header = FitsReader(file).header();
    return header.text("SOFTNAME") == "reprise" && header.text(own_name_key) == name_checksum(file);
  } catch (const InputError&) {
    return false;
  }
}

Image<float> significance_of(const Difference& output, float fill) {
  Image<float> ratio(output.mask.width, output.mask.height);
  std::ranges::transform(output.difference.pixels, output.noise.pixels, ratio.pixels.begin(),
                         [=](float difference, float noise) {
                           return difference == fill || noise == 0 ? fill : difference / noise;
                         });
  return ratio;
}

// A science image that is itself a product carries the keys of its own fit.
FitsHeader without_earlier_fit(FitsHeader header) {
  header.remove("(REGION|CONVOL|KSUM|SSSIG|SSSCAT|FSIG|FSCAT|N?X2NRM|DMEANO?|DSIGE?O?|NSCALO)[0-9]{2}");
  return header;
}

class ProductWriter {
 public:
  ProductWriter(const SubtractRequest& request, const FitsHeader& header, const Difference& output,
                SubtractReport& report)
      : request_(request),
        products_(request.products),
        header_(without_earlier_fit(header)),
        output_(output),
        report_(report) {}

  void write() {
    if (products_.append_significance || !products_.significance.empty())
      significance_ = significance_of(output_, request_.options.fill);
    write_fits(products_.difference, [&](FitsWriter& file) { add_difference(file); });
    write_fits(products_.convolved, [&](FitsWriter& file) { add_convolved(file); });
    write_fits(products_.significance, [&](FitsWriter& file) { add_significance(file); });
    write_fits(products_.noise, [&](FitsWriter& file) { add_noise(file); });
    write_fits(products_.mask, [&](FitsWriter& file) {
      FitsHeader unitless = header_;
      unitless.remove("BUNIT");
      file.add_image(output_.mask, unitless);
      file.set("OBJECT", "Hotpants output Mask Image");
      sign(file);
    });
    write_fits(products_.solution, [&](FitsWriter& file) {
      file.add_empty_primary();
      describe_regions(file);
      file.set_flag("KERINFO", true);
      add_solution(file);
    });
    write_boxes(products_.substamps, "green", {&output_.used});
    write_boxes(with_suffix(products_.substamps, ".skipped"), "red", {&output_.rejected});
    write_boxes(with_suffix(products_.substamps, ".all"), "yellow",
                {&output_.used, &output_.rejected, &output_.spare});
    for (const FitsWriter& file : fits_files_) file.commit();
    for (const StagedFile& file : text_files_) file.commit();
  }

 private:
  template <class Fill>
  void write_fits(const Path& path, Fill fill) {
    if (path.empty()) return;
    path_ = path;
    fill(fits_files_.emplace_back(path));
    fits_files_.back().close();
    if (fits_files_.back().clipped())
      report_.warnings.push_back(
          path.string() +
          ": values beyond 16 bits are stored as the nearest limit; change the scale and zero");
  }

  void write_boxes(const Path& path, const char* colour,
                   std::initializer_list<const std::vector<Point>*> lists) {
    if (path.empty()) return;
    const int side =
        2 * std::max(request_.options.substamp_half_width, request_.options.kernel.half_width) + 1;
    std::string text = "#   X    Y\n";
    for (const auto* centres : lists) {
      for (const Point centre : *centres)
        text += fmt::format("image;box({:4},{:4},{},{}) # color={}\n", centre.x + 1, centre.y + 1, side, side,
                            colour);
    }
    text_files_.emplace_back(path).write(text);
  }

  void add_difference(FitsWriter& file) const {
    file.add_image(output_.difference, header_, products_.short_images);
    describe_run(file);
    describe_regions(file);
    file.set_flag("KERINFO", products_.append_solution);
    if (!products_.solution.empty()) file.set("KERFILE", base_name(products_.solution));
    if (!products_.solution.empty() || request_.adapts) describe_model(file);
    if (products_.append_convolved) add_convolved(file);
    if (products_.append_significance) add_significance(file);
    if (products_.append_noise) add_noise(file);
    if (products_.append_solution) add_solution(file);
  }

  void add_convolved(FitsWriter& file) const {
    file.add_image(output_.convolved, header_, products_.short_images);
    file.set("OBJECT", "Convolved Image");
    sign(file);
  }

  void add_significance(FitsWriter& file) const {
    file.add_image(significance_, header_, products_.short_images);
    file.set("OBJECT", "Noise-scaled (sigma) Difference Image");
    sign(file);
  }

  void add_noise(FitsWriter& file) const {
    file.add_image(output_.noise, header_, products_.short_noise);
    file.set("OBJECT", "HOTPanTS Noise Image");
    sign(file);
    file.set("GAIN", 1.0, "A noise image has no gain");
    file.set("RDNOISE", 0.0);
    file.set("MASKVAL", request_.options.noise_fill, "Value of masked pixels");
  }

  // HOTPANTS counts the unknowns from 1, and leaves room for spatial terms of the first basis function.
  void add_solution(FitsWriter& file) const {
    std::vector<std::pair<std::string, std::vector<double>>> columns;
    for (const RegionFit& region : report_.regions) {
      std::vector<double> values(region.solution.size() + terms_of_order(report_.kernel.order));
      std::ranges::copy(region.solution, values.begin() + 1);
      columns.emplace_back(fmt::format("Region{}", columns.size()), std::move(values));
    }
    file.add_table("Convolution Kernel Information", columns);
    file.set("PHOTNORM", units_letter());
    describe_model(file);
  }

  [[nodiscard]] std::string units_letter() const {
    const auto units = request_.options.units;
    return units == Template ? "t" : (units == Science ? "i" : "u");
  }

  void sign(FitsWriter& file) const {
    file.set("SOFTNAME", "reprise", "Made this image, by the HOTPANTS algorithm");
    file.set(own_name_key, name_checksum(path_), "CRC-32 of this file's name when written");
  }

  void describe_run(FitsWriter& file) const {
    sign(file);
    file.set("SOFTVERS", request_.version);
    file.set("SOFTAUTH", "the reprise contributors");
    file.set("SOFTINST", "the reprise project");
    // HOTPANTS's pipelines expect these keys, in which it writes the login and the host.
    for (const char* key : {"AUTHOR", "ORIGIN"}) {
      if (!request_.adapts && !header_.text(key)) file.set(key, "unknown");
    }
    file.set("DATE", fmt::format("{:%Y-%m-%dT%H:%M:%S}", fmt::gmtime(std::time(nullptr))), "When (UTC)");
    file.set("DIFFCMD", fmt::to_string(fmt::join(without_folders(request_.command), " ")));
    file.set("TARGET", base_name(request_.exposures[Science].image));
    file.set("TEMPLATE", base_name(request_.exposures[Template].image));
    file.set("DIFFIM", base_name(path_));
    for (const auto& [key, side] : {std::pair("TARGDIG", Science), std::pair("TMPLDIG", Template)})
      file.set(key,
               side == Template && request_.prepared_template
                   ? request_.prepared_template->digest
                   : request_.digest_of(split_file_part(request_.exposures[side].image).file),
               "Digest of that input's file");
    file.set("PHOTNORM", units_letter(), "Units: t template, i science, u unconvolved");
    file.set("NREGION", static_cast<int>(report_.regions.size()), "Regions fitted apart");
    file.set("MASKVAL", request_.options.fill, "Value of masked pixels");
    file.set_flag("POORFIT", report_.poor_fit, "The stars did not subtract");
  }

  void describe_model(FitsWriter& file) const {
    const KernelModel& kernel = report_.kernel;
    file.set("NGAUSS", static_cast<int>(kernel.gaussians.size()), "Gaussians in the basis");
    for (std::size_t k = 0; k < kernel.gaussians.size(); ++k) {
      file.set(fmt::format("DGAUSS{}", k + 1), kernel.gaussians[k].degree, "Its polynomial degree");
      file.set(fmt::format("SGAUSS{}", k + 1), kernel.gaussians[k].sigma, "[pixel] Its sigma");
    }
    file.set("FWKERN", 2 * kernel.half_width + 1, "[pixel] Width of the kernel");
    file.set("CKORDER", report_.kernel.order, "Spatial order of the kernel");
    file.set("BGORDER", report_.background_order, "Spatial order of the background");
  }

  // HOTPANTS writes these as strings, and pipelines parse them so.
  void describe_regions(FitsWriter& file) const {
    for (std::size_t number = 0; number < report_.regions.size(); ++number) {
      const RegionFit& region = report_.regions[number];
      const Summary& summary = region.summary;
      const auto text = [&](const char* key, const std::string& value, const char* comment) {
        file.set(fmt::format("{}{:02}", key, number), value, comment);
      };
      const auto real = [&](const char* key, double value, const char* comment) {
        text(key,
             request_.adapts && std::abs(value) < 0.1 ? fmt::format("{:.4g}", value)
                                                      : fmt::format("{:.4f}", value),
             comment);
      };
      const Box& box = region.box;
      text("REGION", fmt::format("[{}:{},{}:{}]", box.left + 1, box.right, box.top + 1, box.bottom), "");
      text("CONVOL", summary.convolved() == Template ? "TEMPLATE" : "IMAGE", "The image that was convolved");
      real("KSUM", summary.kernel_sum, "Sum of the kernel");
      real("SSSIG", summary.scores.mean, "Mean score of the substamps");
      real("SSSCAT", summary.scores.deviation, "Their scatter");
      real("FSIG", summary.final_scores.mean, "The same, from the final difference and noise");
      real("FSCAT", summary.final_scores.deviation, "Their scatter");
      const auto& [clipped, chi] = summary.image;
      real("X2NRM", chi.count > 0 ? chi.squares / chi.count : no_deviation, "Mean of (difference / noise)^2");
      text("NX2NRM", fmt::format("{:.0f}", chi.count), "Pixels in that mean");
      real("DMEAN", clipped.difference.mean, "Clean pixels: mean of the difference");
      real("DSIGE", clipped.difference.deviation, "Clean pixels: its scatter");
      real("DSIG", clipped.noise.mean, "Clean pixels: mean of the noise image");
      real("DMEANO", clipped.flagged_difference.mean, "Flagged pixels: mean of the difference");
      real("DSIGEO", clipped.flagged_difference.deviation, "Flagged pixels: its scatter");
      real("DSIGO", clipped.flagged_noise.mean, "Flagged pixels: mean of the noise image");
      if (request_.rescale_flagged_noise)
        real("NSCALO", region.noise_factor, "Factor on their noise, if above 1");
    }
  }

  const SubtractRequest& request_;
  const Products& products_;
  FitsHeader header_;
  const Difference& output_;
  SubtractReport& report_;
  Image<float> significance_;
  Path path_;  // Of the file that is being written.
  std::list<FitsWriter> fits_files_;
  std::list<StagedFile> text_files_;
};

}  // namespace

void claim_products(const SubtractRequest& request, Outputs& outputs) {
  const Products& products = request.products;
  for (const Path& input : request.other_inputs) outputs.protect(input);
  for (const ExposureRequest& exposure : request.exposures) {
    for (const Path& input : {exposure.image, exposure.noise, exposure.mask}) outputs.protect(input);
  }
  if (products.difference.empty()) throw InputError("the output's name is empty");
  const auto claim = [&](const Path& output, const char* kind, bool (*is_ours)(const Path&)) {
    if (output.empty()) return;
    if (products.replaces == Products::Replaces::Nothing && std::filesystem::exists(output))
      throw InputError(output.string() + ": exists, and may not be overwritten");
    outputs.claim(output, kind, is_ours);
  };
  const bool takes_any = products.replaces == Products::Replaces::AnyFits;
  for (const Path& image : {products.difference, products.noise, products.mask, products.convolved,
                            products.significance, products.solution})
    claim(image, takes_any ? "a FITS file" : "an image that this program wrote",
          takes_any ? is_fits : is_product);
  for (const char* suffix : {"", ".all", ".skipped"}) {
    claim(with_suffix(products.substamps, suffix), "a list of substamps",
          [](const Path& file) { return starts_like(file, "^# +X +Y\\s"); });
  }
}

void write_products(const SubtractRequest& request, const FitsHeader& science_header,
                    const Difference& output, SubtractReport& report) {
  ProductWriter(request, science_header, output, report).write();
}

}  // namespace reprise::subtraction
