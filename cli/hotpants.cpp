// HOTPANTS's command line, with its defaults. Each flag either works or is refused by name.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cfloat>
#include <regex>

#include "cli/command.hpp"
#include "cli/solving.hpp"
#include "cli/subtract.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

using namespace subtraction;

class HotpantsLine {
 public:
  explicit HotpantsLine(Arguments words) : words_(std::move(words)) {
    add_input_flags(Science, "i");
    add_input_flags(Template, "t");
    add_fit_flags();
    add_region_flags();
    add_output_flags();
  }

  [[nodiscard]] std::string help() const {
    std::string text = "Usage: hotpants -inim SCIENCE -tmplim TEMPLATE -outim DIFFERENCE [flags]\n\n";
    for (const Flag& flag : flags_) text += fmt::format("  {:<26}{}\n", flag.usage, flag.meaning);
    return text + "\nExample: reprise hotpants -inim new.fits -tmplim old.fits -outim difference.fits -c t\n";
  }

  SubtractRequest parse() {
    while (next_ < words_.size()) {
      current_ = words_[next_++];
      const auto flag = std::ranges::find(flags_, lower_case(current_),
                                          [](const Flag& known) { return split(known.usage, " ").front(); });
      if (flag == flags_.end()) throw InputError("hotpants has no flag '" + current_ + "' (see -h)");
      flag->read();
    }
    return finish();
  }

  int verbosity = 1;

 private:
  struct Flag {
    std::string usage;
    std::string meaning;
    std::function<void()> read;
  };

  std::string word() {
    // A flag in a value's place means that the value was left out.
    const auto is_flag = [](const std::string& text) { return text.starts_with('-') && !parse_number(text); };
    if (next_ == words_.size() || words_[next_].empty() || is_flag(words_[next_]))
      throw InputError(current_ + " lacks its value");
    return words_[next_++];
  }

  // HOTPANTS reads the number with which a word starts, and cuts a fraction off a whole number. Pipelines
  // rely on that when they compute a width from the seeing.
  double number(Numbers kind, double low, double high) {
    static const std::regex whole_start(R"(^ *([-+]?\d+)([^eE\d].*)?$)");
    static const std::regex real_start(R"(^ *([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)([^,\d].*)?$)");
    const std::string typed = word();
    std::smatch start;
    const bool starts = std::regex_match(typed, start, kind == Numbers::Whole ? whole_start : real_start);
    return std::get<double>(ParameterSpec{.name = current_, .numbers = kind, .low = low, .high = high}.parse(
        starts ? start[1] : typed));
  }
  int whole(int low, int high) { return static_cast<int>(number(Numbers::Whole, low, high)); }

  // Only the first letter of the word counts.
  char letter_among(std::string_view letters) {
    const std::string typed = word();
    const char letter = lower_case(typed).front();
    if (letters.find(letter) != std::string_view::npos) return letter;
    throw InputError(
        fmt::format("{} is '{}', but must start with one of {}", current_, typed, fmt::join(letters, ", ")));
  }

  std::optional<Side> side_letter(char neither) {
    const char letter = letter_among(std::string{'t', 'i', neither});
    return letter == neither ? std::nullopt : std::optional(letter == 't' ? Template : Science);
  }

  void add(const std::string& usage, const std::string& meaning, std::function<void()> read) {
    flags_.push_back({usage, meaning, std::move(read)});
  }
  void add_file(const std::string& name, const std::string& meaning, Path& target) {
    add(name + " FILE", meaning, [this, &target] { target = word(); });
  }
  void add_switch(const std::string& name, const std::string& meaning, bool& target) {
    add(name, meaning, [&target] { target = true; });
  }
  void add_whole(const std::string& name, const std::string& meaning, int& target, int low, int high) {
    add(name + " N", meaning, [this, &target, low, high] { target = whole(low, high); });
  }
  template <class Target>
  void add_real(const std::string& name, const std::string& meaning, Target& target, double low = -FLT_MAX,
                double high = FLT_MAX) {
    add(name + " X", meaning,
        [this, &target, low, high] { target = static_cast<Target>(number(Numbers::Real, low, high)); });
  }

  void add_input_flags(Side side, const std::string& letter) {
    ExposureRequest& exposure = request_.exposures[side];
    Detector& detector = exposure.whole_detector.emplace();
    const std::string flag = "-" + letter;
    const std::string its = std::string(name_of(side)) + " image: ";
    add_file(side == Science ? "-inim" : "-tmplim", its + "required", exposure.image);
    add_real(flag + "u", its + "upper limit of good pixels (25000)", detector.upper);
    add_real(flag + "l", its + "lower limit (0)", detector.lower);
    add_real(flag + "uk", its + "upper limit in the search for stars (25000)", detector.search_upper);
    add_real(flag + "g", its + "gain, in electrons for each count (1)", detector.gain, 1e-9, 1e9);
    add_real(flag + "r", its + "read noise, in electrons (0)", detector.read_noise, 0, 1e9);
    add_real(flag + "p", its + "pedestal, in counts (0)", exposure.pedestal);
    add_file(flag + "ni", its + "its standard deviations", exposure.noise);
    add_file(flag + "mi", its + "its mask, non-zero where bad", exposure.mask);
  }

  void add_fit_flags() {
    Options& options = request_.options;
    add_whole("-r", "half width of the kernel (10)", options.kernel.half_width, 1, largest_half_width);
    add_whole("-rss", "half width of a substamp (15, or -r if that is more)", substamp_half_width_, 1,
              largest_substamp_half_width);
    add_whole("-kcs", "side of the cells that share a kernel (2r + 1)", options.kernel.cell, 0, largest_cell);
    add("-ng N DEGREE SIGMA ...", "the Gaussian basis (3 6 0.7 4 1.5 2 3.0)", [&] {
      options.kernel.gaussians.resize(whole(1, 16));
      for (Gaussian& gaussian : options.kernel.gaussians)
        gaussian = {whole(0, 14), number(Numbers::Real, 0.05, 1000)};
    });
    add_whole("-ko", "spatial order of the kernel (2)", options.kernel.order, 0, largest_order);
    add_whole("-bgo", "spatial order of the background (1)", options.background_order, 0, largest_order);
    add_whole("-nsx", "stamps across each region (10)", options.stamps_x, 1, most_stamps_across);
    add_whole("-nsy", "stamps down (10)", options.stamps_y, 1, most_stamps_across);
    add_whole("-nss", "substamps for each stamp (3)", options.substamps, 1, most_substamps);
    add_real("-ft", "threshold for a star, in sigma (20)", options.threshold, 0.01, 1e6);
    add_real("-sft", "its factor on a second search (0.5)", options.retry_factor, 0.01, 1e6);
    add_real("-nft", "share of stamps with a star below which to search again (0.1)", options.retry_below, 0,
             1);
    add("-ssf FILE", "centres of substamps, from 1", [this] { read_centres(0); });
    add("-cmp FILE", "the same, after one line of header", [this] { read_centres(1); });
    add_whole("-afssc", "1 to search for more stars beside those (1)", top_up_, 0, 1);
    add("-c t|i|b", "convolve the template, the science image, or the better (b)",
        [&] { options.convolved = side_letter('b'); });
    add("-n t|i|u", "units of the template, the science image, or the unconvolved (t)",
        [&] { options.units = side_letter('u'); });
    add("-fom v|s|h", "score substamps by variance, standard deviation, or histogram width (v)", [&] {
      const char score = letter_among("vsh");
      options.score = score == 'v' ? Score::Variance : (score == 's' ? Score::Deviation : Score::Width);
    });
    add_file("-ki", "apply the solution that -oki or -hki wrote, with its model and units", stored_solution_);
    add("-pca", "refused: a basis of images",
        [] { throw InputError("-pca is not supported (a basis of images)"); });
    add_real("-ssig", "clipping of statistics, in sigma (3)", options.statistics_sigmas, 0.5, 1e6);
    add_real("-ks", "clipping of substamps, in sigma (2)", options.substamp_sigmas, 0.01, 1e6);
    add_real("-kfm", "share of the kernel that must lie on good pixels (0.99)", options.usable_share, 0, 1);
    add_real("-mins", "spread of bad pixels when measuring the sky, in -r (1)", options.near_bad_spread, 0,
             10);
    add("-mous X", "negative to leave unusable pixels unfilled (1)",
        [&] { options.fill_unusable = number(Numbers::Real, -1e6, 1e6) >= 0; });
    add_switch("-convvar", "convolve the variance with the kernel, not its square",
               options.variance_by_plain_kernel);
    add_switch("-okn", "raise the noise of flagged pixels to match their scatter",
               request_.rescale_flagged_noise);
  }

  void add_region_flags() {
    RegionRequest& regions = request_.regions;
    add_whole("-nrx", "regions across, each fitted alone (1)", regions.across, 1, 100);
    add_whole("-nry", "regions down (1)", regions.down, 1, 100);
    add("-rf FILE", "regions, as lines of x0:x1,y0:y1, from 0 and with both ends",
        [&] { regions.boxes = read_boxes(request_.other_inputs.emplace_back(word())); });
    add("-rkw KEY N", "regions from the header keys KEY0 and on, as [x0:x1,y0:y1], likewise", [&] {
      regions.key = word();
      regions.keys = whole(1, 100);
    });
    add("-gd X0 X1 Y0 Y1", "use only columns X0 to X1 - 1 and rows Y0 to Y1 - 1, from 0", [&] {
      regions.area = {whole(0, largest_side), whole(0, largest_side), whole(0, largest_side),
                      whole(0, largest_side)};
      if (regions.area.right == 0) regions.area.right = largest_side;
      if (regions.area.bottom == 0) regions.area.bottom = largest_side;
    });
    add_switch("-sconv", "convolve every region in the first one's direction", regions.one_direction);
  }

  void add_output_flags() {
    Products& products = request_.products;
    add_file("-outim", "the difference: required", products.difference);
    add_file("-oni", "its noise", products.noise);
    add_file("-omi", "its mask", products.mask);
    add_file("-oci", "the convolved image", products.convolved);
    add_file("-ond", "the difference over its noise", products.significance);
    add_file("-oki", "the solution, as a table", products.solution);
    add_file("-savexy", "the substamps, as DS9 boxes that -ssf reads", products.substamps);
    add_switch("-cim", "append the convolved image to -outim", products.append_convolved);
    add_switch("-ndm", "append the difference over its noise", products.append_significance);
    add_switch("-nim", "append the noise", products.append_noise);
    add("-allm", "append all three",
        [&] { products.append_convolved = products.append_significance = products.append_noise = true; });
    add_switch("-hki", "append the solution", products.append_solution);
    add_real("-fi", "value of unusable pixels (1e-30)", request_.options.fill);
    add_real("-fin", "their noise (0)", request_.options.noise_fill);
    add_switch("-sht", "write 16-bit images", short_images_);
    add_real("-obs", "their BSCALE (1)", image_scaling_.scale, FLT_MIN);
    add_real("-obz", "their BZERO (0)", image_scaling_.zero);
    add_switch("-nsht", "write 16-bit noise", short_noise_);
    add_real("-nbs", "its BSCALE (1)", noise_scaling_.scale, FLT_MIN);
    add_real("-nbz", "its BZERO (0)", noise_scaling_.zero);
    add("-nc", "refuse to overwrite a file", [&] { products.replaces = Products::Replaces::Nothing; });
    add_whole("-v", "0 for warnings alone (1)", verbosity, 0, 1000);
    add("-sum", "has no effect, as in HOTPANTS", [] {});
    add("-ef FILE", "has no effect, as in HOTPANTS", [this] { word(); });
    add("--variant NAME", "reprise's own: as `reprise list subtraction` shows",
        [this] { variant_ = word(); });
    add_whole("--device", "reprise's own: which GPU (0)", device_, 0, 255);
  }

  void read_centres(int header_lines) {
    request_.options.centres = read_positions(request_.other_inputs.emplace_back(word()), header_lines);
  }

  SubtractRequest finish() {
    if (request_.exposures[Science].image.empty()) throw InputError("-inim is required");
    if (request_.exposures[Template].image.empty()) throw InputError("-tmplim is required");
    if (request_.products.difference.empty()) throw InputError("-outim is required");
    Options& options = request_.options;
    if (!stored_solution_.empty()) {
      request_.stored = read_solution(request_.other_inputs.emplace_back(stored_solution_), options);
      options.centres.clear();
    }
    if (substamp_half_width_ > 0) {
      if (substamp_half_width_ < options.kernel.half_width) throw InputError("-rss must be at least -r");
      options.substamp_half_width = substamp_half_width_;
    }
    options.search = options.centres.empty() || top_up_ == 1;
    if (const RegionRequest& regions = request_.regions;
        std::ranges::count(
            std::array{!regions.boxes.empty(), !regions.key.empty(), regions.across * regions.down > 1},
            true) > 1) {
      throw InputError("regions come from only one of -rf, -rkw, and -nrx with -nry");
    }
    const auto scaling = [](bool is_short, ShortScaling given, const char* complaint) {
      if (!is_short && (given.scale != 1 || given.zero != 0)) throw InputError(complaint);
      return is_short ? std::optional(given) : std::nullopt;
    };
    request_.products.short_images = scaling(short_images_, image_scaling_, "-obs and -obz need -sht");
    request_.products.short_noise = scaling(short_noise_, noise_scaling_, "-nbs and -nbz need -nsht");
    request_.backend = backend_for<Subtraction>(variant_, device_);
    return request_;
  }

  Arguments words_;
  std::size_t next_ = 0;
  std::string current_;
  std::vector<Flag> flags_;
  SubtractRequest request_;
  Path stored_solution_;
  std::string variant_;
  int device_ = 0;
  int substamp_half_width_ = 0;
  int top_up_ = 1;
  bool short_images_ = false;
  bool short_noise_ = false;
  ShortScaling image_scaling_;
  ShortScaling noise_scaling_;
};

}  // namespace

int hotpants_main(const Arguments& flags, const Arguments& command_line) {
  HotpantsLine line(flags);
  if (flags.empty() || flags.front() == "-h" || flags.front() == "--help") {
    fmt::print(flags.empty() ? stderr : stdout, "{}", line.help());
    return flags.empty() ? exit_bad_input : exit_ok;
  }
  SubtractRequest request = line.parse();
  add_provenance(request, command_line);
  if (request.products.replaces != Products::Replaces::Nothing)
    request.products.replaces = Products::Replaces::AnyFits;
  Outputs outputs;
  outputs.has_overwrite_option = false;
  say_report(subtract_files(request, outputs), line.verbosity == 0);
  return exit_ok;
}

}  // namespace reprise::cli
