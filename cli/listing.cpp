#include "cli/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/results/json.hpp"
#include "reprise/errors.hpp"
#include "support/staged_file.hpp"
#include "support/text.hpp"

namespace reprise::cli {

void Listing::add_to(std::vector<Option>& options, const std::string& json_help) {
  options.insert(options.end(), {{"--json", &json_, json_help},
                                 {"--csv", &csv_, "Give CSV"},
                                 {"--out", &out_, "Write here; .json and .csv need neither flag"}});
}

Listing Listing::into(const Path& file) const {
  Listing own = *this;
  own.out_ = file;
  own.csv_ = !json_;
  return own;
}

std::string Listing::ending() const {
  require_one_format();
  return json_ ? ".json" : ".csv";
}

void Listing::require_one_format() const {
  if (json_ && csv_) throw InputError("give --json or --csv, not both");
}

void Listing::prepare(Outputs& outputs, const std::string& own_start) {
  require_one_format();
  if (out_.empty()) return;
  if (is_table()) {
    json_ = lower_case(Path(out_).extension()) == ".json";
    csv_ = lower_case(Path(out_).extension()) == ".csv";
  }
  if (is_table() && !Destination(out_).is_stream)
    throw InputError("--out " + out_ + ": end its name in .json or .csv, or give --json or --csv");
  outputs.claim(out_, "this command's output",
                [&](const Path& out) { return starts_like(out, "^(" + own_start + ")"); });
}

std::string Listing::tabulate(const Json& example, const Json& rows,
                              const std::map<std::string, int>& digits) const {
  std::vector<std::vector<std::string>> lines(1);
  for (const auto& [name, value] : example.items()) lines[0].push_back(name);
  for (const Json& row : rows) {
    lines.emplace_back();
    for (const auto& [name, value] : row.items()) {
      const double number = value;
      const int shown = digits.contains(name) ? digits.at(name) : 10;
      lines.back().push_back(!value.is_number_float()
                                 ? value.dump()
                                 : (csv_ ? fmt::to_string(number) : fmt::format("{:.{}g}", number, shown)));
    }
  }
  if (!csv_) return format_table(lines);
  std::string text;
  for (const auto& line : lines) text += fmt::format("{}\n", fmt::join(line, ","));
  return text;
}

void Listing::deliver(const std::string& text) const {
  if (out_.empty()) {
    fmt::print("{}", text);
    static_cast<void>(std::fflush(stdout));  // main() reports a failure.
  } else {
    write_text_file(out_, text);
  }
}

}  // namespace reprise::cli
