// A spec with two jobs, and offers for it.
#pragma once

#include "tests/reports/helpers.hpp"

namespace reprise::test {

/// The jobs need 10 and 5 a second.
class Tenders : public WithResults {
 protected:
  void SetUp() override {
    write_spec(R"("a": {"price": 30000, "lifetime_years": 4, "watts": 1000},
                                        "b": {"price": 10000, "lifetime_years": 4, "watts": 500})");
  }

  void write_spec(const std::string& prices) {
    write_text_file(
        file("t.json"),
        R"({"sustain_s": 60, "hardware": {"gpu_name": "*h200*", "ecc": true, "min_memory_gib": 512},
      "jobs": [{"name": "camera", "workload": "x", "parameters": {"n": 8}, "per_hour": 36000, "deadline_s": 5},
               {"name": "beams", "workload": "y", "per_hour": 18000}],
      "currency": "EUR", "price_per_kwh": 0.25, "machines": {)" +
            prices + "}}");
  }

  static Result offer(const std::string& name, double camera_per_s, double beams_per_s) {
    return {.build = {.commit = "abc"},
            .machine = gpu_node(name),
            .cases = {sustained_case("x", camera_per_s, NodeLimit::Files),
                      sustained_case("y", beams_per_s, NodeLimit::Gpu)}};
  }
  void keep(const Result& result) const { write_result(file(result.machine.name + ".json"), result); }
  [[nodiscard]] Json judged() const { return compared("--spec t.json a.json b.json"); }
  [[nodiscard]] std::string advice() const { return judged()["recommendation"]["sentences"].dump(); }
};

}  // namespace reprise::test
