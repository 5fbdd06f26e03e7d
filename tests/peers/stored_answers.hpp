// The fixture of the tests that hold our commands to other programs' stored answers. See README.md.
#pragma once

#include <cstdint>
#include <functional>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "tests/support/program.hpp"

namespace reprise::test {

/// FNV-1a of 64 bits, in hexadecimal. The stored digests were made with it, so it must not change.
template <class Range>
std::string fnv1a(const Range& values) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::byte byte : std::as_bytes(std::span(values)))
    hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3;
  std::ostringstream text;
  text << std::hex << std::setw(16) << std::setfill('0') << hash;
  return text.str();
}

inline std::string digest_of_bytes(const Path& path) { return fnv1a(read_text_file(path)); }

/// A test's parameters are the name of a stored case and the variant to run.
class StoredAnswers : public InFolder,
                      public ::testing::WithParamInterface<std::tuple<std::string, std::string>> {
 public:
  static auto with_each_variant(const std::vector<std::string>& cases) {
    return ::testing::Combine(::testing::ValuesIn(cases),
                              ::testing::Values("serial", "cpu-tuned", "cuda-tuned"));
  }

  static std::string instance_name(const ::testing::TestParamInfo<ParamType>& test) {
    return test_name(std::get<0>(test.param) + '_' + std::get<1>(test.param));
  }

 protected:
  /// Call this from SetUp(). It reads the case from the file `answers`, generates its input in the test's
  /// folder, and fails unless `digest` finds that input to be the one that the other program was given.
  void prepare(const std::string& answers, const std::function<std::string(const Path&)>& digest) {
    if (variant() == "cuda-tuned") SKIP_WITHOUT_GPU();
    stored_ = nlohmann::json::parse(read_text_file(source_folder() / "tests/peers" / answers))
                  .at("cases")
                  .at(std::get<0>(GetParam()));
    const Outcome outcome = reprise(stored_.at("generate"));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    for (const auto& [name, expected] : stored_.at("digests").items()) {
      ASSERT_EQ(digest(file(name)), expected.get<std::string>())
          << "The generator no longer makes the " << name << " that the answers in " << answers
          << " belong to, so nothing was compared. See tests/peers/README.md.";
    }
  }

  [[nodiscard]] const nlohmann::json& stored(const std::string& key) const { return stored_.at(key); }

  /// Runs `reprise` with the words of `line`, on the variant under test.
  [[nodiscard]] Outcome run_variant(const std::string& line) const {
    return reprise(line, {"--variant", variant()});
  }

 private:
  static std::string variant() { return std::get<1>(GetParam()); }

  nlohmann::json stored_;
};

}  // namespace reprise::test
