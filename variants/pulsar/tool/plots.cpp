#include "variants/pulsar/tool/plots.hpp"

#include <fmt/format.h>

#include "variants/pulsar/engine/folding.hpp"
#include "variants/pulsar/engine/peeling.hpp"
#include "variants/pulsar/engine/refinement.hpp"
#include "variants/pulsar/model/significance.hpp"
#include "variants/pulsar/tool/panels.hpp"

namespace reprise::pulsar {
namespace {

constexpr const char* plot_mark = "<!-- reprise candidate -->";

// Two periods side by side show a pulse whole wherever it falls.
Profiles twice(Profiles rows) {
  for (std::vector<double>& row : rows) {
    const std::vector<double> once = row;
    row.insert(row.end(), once.begin(), once.end());
  }
  return rows;
}

std::string dispersion_panels(const PulsarSearch::Input& input, const Finding& finding, int bins) {
  const SearchPlan& plan = input.plan;
  const ChannelFolds folds(input, finding);
  FineSpectrum spectrum(input, finding.dm);
  const std::vector<double> weights = harmonic_weights(spectrum, plan, finding);
  const int terms = std::max(static_cast<int>(std::ssize(weights) - std::ranges::count(weights, 0)), 1);

  // From 0, since interference peaks there.
  const double reach = 3 * folds.dm_of_one_turn() / terms;
  const Axis dms{"DM (pc/cm³)", 0, finding.dm + std::max(reach, finding.dm / 4)};
  std::vector<double> sigmas;
  constexpr int points = 400;
  sigmas.reserve(points);
  for (int k = 0; k < points; ++k)
    sigmas.push_back(
        sigma_of_tail(log_tail(Algorithm::Presto, terms, folds.power(dms.high * k / (points - 1), weights))));
  const auto [lowest, highest] = std::ranges::minmax(input.observation.channel_mhz);
  return Panel{540, 280, 380, 320}.shades({"Phase", 0, 2}, {"Frequency (MHz)", lowest, highest},
                                          twice(folds.by_band(32, bins))) +
         Panel{540, 80, 380, 140}.curve(dms, "Sigma, in one trial", sigmas);
}

std::string picture_of(const PulsarSearch::Input& input, const Finding& finding, const std::string& title) {
  const SearchPlan& plan = input.plan;
  const double periods = finding.frequency_hz * plan.seconds;
  const int bins = static_cast<int>(std::clamp(plan.samples / periods, 8.0, 64.0));
  const HostArray<float> series = series_at(input, finding.dm);
  const bool has_channels = input.observation.kind == Observation::Kind::Filterbank;
  const int rows = static_cast<int>(std::clamp(periods, 1.0, 32.0));
  const std::string figures =
      fmt::format("{:.7g} Hz, period {:.7g} s, z {:.3g}, DM {:.5g}, {:.1f} sigma", finding.frequency_hz,
                  1 / finding.frequency_hz, finding.z, finding.dm, finding.sigma);
  return svg_page(
      plot_mark, has_channels ? 950 : 560, 660,
      svg_text(70, 26, title, "start") + svg_text(70, 50, figures, "start") +
          Panel{70, 80, 380, 140}.curve({"Phase", 0, 2}, "Profile",
                                        twice(fold_in_time(series, plan, finding, 1, bins))[0], false) +
          Panel{70, 280, 380, 320}.shades({"Phase", 0, 2}, {"Time (s)", 0, plan.seconds},
                                          twice(fold_in_time(series, plan, finding, rows, bins))) +
          (has_channels ? dispersion_panels(input, finding, bins) : ""));
}

}  // namespace

Plots::Plots(Path folder, const Path& observation, Outputs& outputs)
    : folder_(std::move(folder)), name_(observation.filename()) {
  make_folder(folder_);
  for (std::size_t k = 0; k < most_refined; ++k)
    outputs.claim(file(k), "a candidate's plot",
                  [](const Path& path) { return starts_like(path, plot_mark); });
}

Path Plots::file(std::size_t index) const {
  return folder_ / fmt::format("{}-{:03}.svg", name_.stem().string(), index + 1);
}

void Plots::draw(const PulsarSearch::Input& input, const Finding& finding) {
  pictures_[{finding.frequency_hz, finding.dm}] = picture_of(input, finding, name_.string());
}

std::vector<Path> Plots::write(const std::vector<Finding>& findings) const {
  std::vector<Path> files(std::min(findings.size(), most_refined));
  for (std::size_t k = 0; k < most_refined; ++k) {
    const auto picture =
        k < files.size() ? pictures_.find({findings[k].frequency_hz, findings[k].dm}) : pictures_.end();
    if (picture != pictures_.end()) {
      write_text_file(files[k] = file(k), picture->second);
    } else if (starts_like(file(k), plot_mark)) {
      std::filesystem::remove(file(k));
    }
  }
  return files;
}

}  // namespace reprise::pulsar
