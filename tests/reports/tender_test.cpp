// From a spec to the choice between its offers.
#include <fmt/ranges.h>

#include <cmath>
#include <functional>

#include "tests/reports/tender_helpers.hpp"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Not;

TEST_F(Tenders, SizeEachOfferAndNameTheCheapest) {
  keep(offer("a", 5, 10));   // 2 + 0.5 nodes.
  keep(offer("b", 2, 0.5));  // 5 + 10.
  const Json outcome = judged();
  const Json& a = outcome["sizing"][0];
  EXPECT_EQ(a["nodes"], 3);
  EXPECT_EQ(a["limited_by"], "files");
  EXPECT_EQ(outcome["sizing"][1]["limited_by"], "gpu");
  EXPECT_EQ(outcome["sizing"][1]["nodes"], 15);
  EXPECT_EQ(outcome["sizing"][1]["nodes_high"], 16);
  const double cost_of_a_kw = 4 * 365.25 * 24 * 0.25;
  EXPECT_NEAR(a["cost"], 3 * (30000 + cost_of_a_kw), 1e-6);
  EXPECT_EQ(outcome["recommendation"]["buy"], "a");
  EXPECT_NEAR(outcome["recommendation"]["flip_price"], 5 * (10000 + cost_of_a_kw / 2) - cost_of_a_kw, 1e-6);
  EXPECT_THAT(
      reprise("compare --spec t.json a.json b.json").out,
      ::testing::StartsWith("# Which offer to buy\n\nBuy a. a needs 3 nodes for 116,298 EUR over 4 years"));

  keep(offer("b", 2.5, 1.25));  // 8 nodes, or perhaps 9.
  EXPECT_TRUE(judged()["recommendation"]["buy"].is_null());
  EXPECT_THAT(advice(), HasSubstr("cannot be told apart, as the intervals"));
}

TEST_F(Tenders, NameEveryOfferOfATie) {
  write_spec(
      R"("a": {"price": 100, "lifetime_years": 4, "watts": 10}, "b": {"price": 101, "lifetime_years": 4, "watts": 10},
                "c": {"price": 102, "lifetime_years": 4, "watts": 10}, "d": {"price": 200, "lifetime_years": 4, "watts": 10})");
  for (const char* name : {"a", "b", "c", "d"}) keep(offer(name, 0.1, 0.1));
  EXPECT_THAT(reprise("compare --spec t.json d.json c.json b.json a.json").out,
              HasSubstr("a, b and c cannot be told apart"));
}

// Two runs of 3 s on one machine have differed by this much.
TEST_F(Tenders, TrustAShortRunLessThanALongOne) {
  write_text_file(file("t.json"),
                  R"({"jobs": [{"workload": "y", "per_hour": 1e7}], "price_per_kwh": 0.25, "machines": {
      "a": {"price": 100, "lifetime_years": 4, "watts": 10}, "b": {"price": 100, "lifetime_years": 4, "watts": 10}}})");
  for (const double seconds : {3, 60}) {
    for (const auto& [name, rate] : {std::pair("a", 20.6), std::pair("b", 17.1)}) {
      Result result = offer(name, 1, rate);
      result.cases[1].sustained = {.jobs_per_s = rate,
                                   .method = SustainMethod::Command,
                                   .seconds = seconds,
                                   .speed = TimeSeries{{seconds / 2, seconds}, {rate, rate}}};
      keep(result);
    }
    EXPECT_EQ(judged()["recommendation"]["buy"], seconds == 3 ? Json() : Json("a"));
  }
}

TEST_F(Tenders, NeverTakeWhatWasNotMeasuredAsZero) {
  Result measured = offer("a", 5, 10);
  keep(measured);
  keep(offer("b", 2, 0.5));
  const std::string b = R"("b": {"price": 10000, "lifetime_years": 4, "watts": 500})";
  write_spec(R"("a": {"price": 30000, "lifetime_years": 4, "other_watts": 300}, )" + b);
  EXPECT_THAT(advice(), HasSubstr("the power that a draws is not known"));
  EXPECT_THAT(reprise("compare --spec t.json a.json b.json").out, HasSubstr("at least 0.900 kW"));
  for (Case& one : measured.cases) {
    if (auto& run = one.sustained) run->gpu_j = 300 / run->jobs_per_s;
  }
  keep(measured);
  EXPECT_THAT(advice(), HasSubstr("is not known")) << "the CPUs had no counter";
  for (Case& one : measured.cases) {
    if (auto& run = one.sustained) run->cpu_j = 100 / run->jobs_per_s;
  }
  keep(measured);
  EXPECT_NEAR(judged()["sizing"][0]["watts_for_each_node"], 700, 1e-9);
  EXPECT_EQ(judged()["recommendation"]["buy"], "a");
  write_spec(b);
  EXPECT_THAT(advice(), HasSubstr("No choice can be made until there is a price for a, which needs 3 nodes"));
}

TEST_F(Tenders, NameAnOfferThatFallsShortAndLeaveTheOthersAlone) {
  keep(offer("b", 2, 0.5));
  keep(offer("a", 5, 10));
  const Json rival = judged()["sizing"][1];
  const auto run_of = [](Result& result) -> SustainedRun& {
    return result.cases[0].sustained.emplace(result.cases[0].sustained.value_or(SustainedRun{}));
  };
  const std::vector<std::pair<const char*, std::function<void(Result&)>>> faults{
      {"'beams': the result has no case", [](Result& own) { own.cases.pop_back(); }},
      {"n=4, where the job has 8", [](Result& own) { own.cases[0].key.parameters.values["n"] = 4.0; }},
      {"the seed 7", [](Result& own) { own.cases[0].key.seed = 7; }},
      {"no sustained run", [](Result& own) { own.cases[0].sustained.reset(); }},
      {"longer than its own curve", [&](Result& own) { run_of(own).seconds = 600; }},
      {"below the median", [&](Result& own) { run_of(own).latency_median_s = 3; }},
      {"no curve", [&](Result& own) { run_of(own).speed.reset(); }},
      {"no checks", [](Result& own) { own.cases[0].checks.clear(); }},
      {"sustained for 2 s", [&](Result& own) { run_of(own).seconds = 2; }},
      {"against a deadline of 5", [&](Result& own) { run_of(own).latency_p99_s = 6; }},
      {"latency was not measured", [&](Result& own) { run_of(own).latency_p99_s.reset(); }},
      {"its own curve gives 5", [&](Result& own) { run_of(own).jobs_per_s = 50; }},
      {"modified checkout", [](Result& own) { own.build.dirty = true; }},
      {"did not finish", [](Result& own) { own.finished = false; }},
      {"ECC off", [](Result& own) { own.machine.gpus[0].ecc = false; }},
      {"does not match the gpu_name", [](Result& own) { own.machine.gpus[0].name = "NVIDIA H100"; }},
      {"against min_memory_gib", [](Result& own) { own.machine.memory_bytes /= 4; }}};
  for (const auto& [reason, spoil] : faults) {
    Result spoilt = offer("a", 5, 10);
    spoilt.cases.insert(spoilt.cases.begin() + 1, sustained_case("extra", 1));
    spoil(spoilt);
    keep(spoilt);
    const Json outcome = judged();
    EXPECT_THAT(outcome["sizing"][0]["defects"].dump(), HasSubstr(reason));
    EXPECT_EQ(outcome["sizing"][1], rival);
    EXPECT_EQ(outcome["recommendation"]["buy"], "b") << reason;
    const Outcome accepted = reprise("accept t.json a.json b.json");
    EXPECT_EQ(accepted.status, 1);
    EXPECT_THAT(accepted.out, HasSubstr(reason));
  }
}

TEST_F(Tenders, DoNotChooseBetweenOffersThatCannotBeMatchedUp) {
  keep(offer("b", 2, 0.5));
  Result other = offer("a", 5, 10);
  other.cases[0].input_digest = "d2";
  keep(other);
  EXPECT_THAT(advice(), HasSubstr("different inputs for the job 'camera'"));
  write_result(file("a.json"), offer("b", 5, 10));
  write_spec(R"("b": {"price": 1, "lifetime_years": 1})");
  expect_refusal(reprise("compare --spec t.json a.json b.json"), "fits both");
  write_text_file(file("a.json"), R"({"schema": 1, "bu)");
  EXPECT_THAT(judged()["sizing"][0]["defects"].dump(), HasSubstr("cannot be read"));
}

TEST_F(Tenders, MarkAPortAndHoldItToTheJobsCheck) {
  keep(offer("b", 2, 0.5));
  Result ported = offer("a", 1, 10);
  Case& port = ported.cases.emplace_back(timed_case("x", "theirs", 0.1));
  port.key.seed = 1;
  port.checks = {{"right", 0, 1}};
  port.program = ProgramRecord{.clock = Clock::Warm};
  keep(ported);
  EXPECT_EQ(judged()["sizing"][0]["nodes"], 2);
  EXPECT_THAT(reprise("compare --spec t.json a.json b.json").out, HasSubstr("theirs (port)"));
  port.program = ProgramRecord{.check = Scrutiny::Truth};
  keep(ported);
  EXPECT_EQ(judged()["sizing"][0]["jobs"][0]["variant"], "v");
  EXPECT_THAT(judged()["recommendation"]["caveats"].dump(), HasSubstr("the port theirs does not count"));
}

TEST_F(Tenders, CallNoTieWithAnOfferWhosePowerIsNotKnown) {
  for (const char* name : {"a", "b"}) keep(offer(name, 5, 10));
  write_spec(
      R"("a": {"price": 30000, "lifetime_years": 4, "watts": 1000}, "b": {"price": 38766, "lifetime_years": 4})");
  EXPECT_THAT(advice(), HasSubstr("No choice can be made yet, as the watts are not known for b."));
}

TEST_F(Tenders, WarnOfADeadlineThatIsBarelyMet) {
  Result close = offer("a", 5, 10);
  if (auto& run = close.cases[0].sustained) run->latency_p99_s = 4.9;
  keep(close);
  keep(offer("b", 2, 0.5));
  EXPECT_THAT(
      judged()["recommendation"]["caveats"].dump(),
      AllOf(HasSubstr("a meets the deadline of the job 'camera' by less"), Not(HasSubstr("b meets"))));
}

TEST_F(Tenders, MakeNoChoiceOnFiguresThatNoNodeHas) {
  Result measured = offer("a", 5, 10);
  for (Case& one : measured.cases) {
    if (auto& run = one.sustained) run->gpu_j = 300 / run->jobs_per_s;
  }
  keep(measured);
  keep(offer("b", 2, 0.5));
  for (const auto& [entry, doubt] : std::map<std::string, std::string>{
           {R"("price": 9.000, "lifetime_years": 4, "watts": 900)", "its price is 9,"},
           {R"("price": 0, "lifetime_years": 4, "watts": 900)", "its price is 0"},
           {R"("price": 9000, "lifetime_years": 48, "watts": 900)", "months"},
           {R"("price": 9000, "lifetime_years": 4, "watts": 0.9)", "no node draws"},
           {R"("price": 9000, "lifetime_years": 4, "other_watts": 0.4)", "kilowatts"},
           {R"("price": 9000, "lifetime_years": 4, "watts": 200)", "measured 300 W"}}) {
    write_spec(R"("b": {"price": 10000, "lifetime_years": 4, "watts": 500}, "a": {)" + entry + "}");
    EXPECT_TRUE(judged()["recommendation"]["buy"].is_null());
    EXPECT_THAT(advice(), HasSubstr(doubt));
  }
  write_text_file(file("p.json"), R"({"currency": "EUR", "price_per_kwh": 0, "machines": {
      "a": {"price": 9.000, "lifetime_years": 4, "watts": 900}, "b": {"price": 10000, "lifetime_years": 4, "watts": 500}}})");
  EXPECT_THAT(compared("--spec t.json --prices p.json a.json b.json")["recommendation"].dump(),
              AllOf(HasSubstr(R"("buy":null)"), HasSubstr("under a hundredth of those of b")));
  write_spec(R"("a": {"price": 9,000})");
  expect_refusal(reprise("compare --spec t.json a.json"), "no comma");
}

TEST_F(Tenders, NameThePriceUpToWhichTheChoiceIsSure) {
  keep(offer("a", 5, 10));   // 3 nodes.
  keep(offer("b", 2, 0.5));  // At least 15, which cost 15 * (10000 + 4383).
  const int sure_price = 5 * 14383 - 8766;
  EXPECT_THAT(advice(), HasSubstr("costs under 63,149 EUR"));
  for (const int price : {sure_price - 1, sure_price + 1}) {
    write_spec(fmt::format(R"("a": {{"price": {}, "lifetime_years": 4, "watts": 1000}},
                              "b": {{"price": 10000, "lifetime_years": 4, "watts": 500}})",
                           price));
    EXPECT_EQ(judged()["recommendation"]["buy"].is_null(), price > sure_price);
  }
}

TEST_F(Tenders, ShowADisturbedRunAndAnOfferThatIsMissing) {
  Result disturbed = offer("a", 5, 10);
  disturbed.cases[0].notes = {"other work took over half a core"};
  keep(disturbed);
  EXPECT_THAT(reprise("compare --spec t.json a.json").out,
              ContainsRegex("a price for b, but no result.*'camera' on a noted this: other work"));
}

TEST_F(Tenders, NameTheKeyOfAMistake) {
  for (
      const auto& [text, cause] : std::map<std::string, std::string>{
          {R"({"jobs": [{"workload": "convolution"}]})", "per_hour"},
          {R"({"jobs": [{"workload": "convolution", "per_hour": 0}]})", "jobs[0].per_hour"},
          {R"({"jobs": [{"workload": "convolution", "per_hour": 1, "parameters": {"width": -3}}]})",
           "the job 'convolution'"},
          {R"({"jobs": [{"workload": "convolution", "per_hour": 1, "parameters": {"pitch": 53}}]})",
           "a variant's own setting"},
          {R"({"jobs": [{"workload": "subtraction", "per_hour": 1, "inputs": {"science": "gone.fits"}}]})",
           "gone.fits"},
          {R"({"jobs": [{"workload": "minkowski", "per_hour": 1}, {"workload": "minkowski", "per_hour": 2}]})",
           "no other job has"},
          {R"({"jobs": [{"workload": "minkowski", "per_hour": 1, "check": "truth", "inputs": {"volume": "v"}}]})",
           "known truth"},
          {R"({"hardware": {"gpu": 1}})", "hardware: unknown key"},
          {R"({"limits": []})", "no jobs"}}) {
    write_text_file(file("bad.json"), text);
    for (const char* command : {"tender bad.json", "run --spec bad.json"})
      expect_refusal(reprise(command), cause);
  }
}

TEST_F(Tenders, RunTheirJobsWithTheirOwnFiles) {
  make_folder(file("tender"));
  ASSERT_EQ(reprise("generate minkowski --out tender").status, 0);
  const std::string volume = "volume.npy";
  write_text_file(file("tender/t.json"), R"({"sustain_s": 0.2, "jobs": [
    {"name": "small", "workload": "convolution", "parameters": {"width": 200, "height": 100}, "per_hour": 1, "deadline_s": 60},
    {"name": "scan", "workload": "minkowski", "parameters": {"threshold": 0.5}, "inputs": {"volume": ")" +
                                             volume + R"("}, "per_hour": 1}]})");
  expect_refusal(reprise("run --spec tender/t.json --size large"), "--size does not go with --spec");
  ASSERT_EQ(
      reprise("run --spec tender/t.json --variant cpu-tuned --launches 1 --samples 2 --out o.json").status,
      0);
  Result result = read_result(file("o.json"));
  result.build.dirty = false;  // The tests also run while the checkout is being changed.
  write_result(file("o.json"), result);
  const Json sized = compared("--spec tender/t.json o.json")["sizing"][0];
  EXPECT_EQ(sized["defects"], Json::array());
  EXPECT_EQ(sized["nodes"], 1);
  EXPECT_EQ(reprise("accept tender/t.json o.json --offer o.json").status, 0);
  write_text_file(file("tender/" + volume), read_text_file(file("tender/" + volume)) + " ");
  EXPECT_THAT(reprise("accept tender/t.json o.json").out, HasSubstr("is not the job's file"));
}

TEST_F(Tenders, IgnoreWhatElseLiesAmongTheirImages) {
  ASSERT_EQ(reprise("generate pca-sift --set images=1 --out images").status, 0);
  const auto write = [&](const std::string& digest) {
    write_text_file(file("t.json"),
                    R"({"sustain_s": 0.1, "jobs": [{"workload": "pca-sift", "per_hour": 1, )" + digest +
                        R"("inputs": {"images": "images"}}]})");
  };
  write("");
  EXPECT_THAT(reprise("tender t.json").out, HasSubstr("all of the images, from files to files"));
  ASSERT_EQ(reprise("run --spec t.json --variant cpu-tuned --launches 1 --samples 2 --out o.json").status, 0);
  Result result = read_result(file("o.json"));
  result.build.dirty = false;  // The tests also run while the checkout is being changed.
  write_result(file("o.json"), result);
  const auto defects = [&] { return compared("--spec t.json o.json")["sizing"][0]["defects"]; };
  for (const char* name : {".DS_Store", "Thumbs.db"}) write_text_file(file("images") / name, "x");
  EXPECT_EQ(defects(), Json::array());
  write_text_file(file("images/notes.txt"), "x");
  write(R"("input_digest": ")" + result.cases.at(0).input_digest + R"(", )");
  EXPECT_EQ(defects(), Json::array());
}

// Two scans from one instrument have the same names and the same header.
TEST_F(Tenders, TellVolumesApartByTheirVoxels) {
  for (const auto& [header, text] : std::map<std::string, std::string>{
           {"scan.mhd",
            "ObjectType = Image\nNDims = 3\nDimSize = 8 8 8\nElementType = MET_UCHAR\nElementDataFile = "
            "scan.raw\n"},
           {"scan.nhdr",
            "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 8 8 8\nencoding: raw\ndata file: scan.raw\n"}}) {
    std::vector<std::string> jobs;
    for (const std::string site : {"a", "b"}) {
      make_folder(file(site));
      write_text_file(file(site) / header, text);
      write_text_file(file(site) / "scan.raw", std::string(256, site[0]) + std::string(256, ' '));
      jobs.push_back(fmt::format(R"({{"name": "{0}", "workload": "minkowski", "per_hour": 1,
          "parameters": {{"threshold": 50}}, "inputs": {{"volume": "{0}/{1}"}}}})",
                                 site, header));
    }
    write_text_file(file("t.json"),
                    fmt::format(R"({{"sustain_s": 0.1, "jobs": [{}]}})", fmt::join(jobs, ",")));
    const Outcome run = reprise("run --spec t.json --variant cpu-tuned --launches 1 --samples 1 --overwrite");
    const Result result = read_result(file("result.json"));
    ASSERT_EQ(result.cases.size(), 2) << run.err;
    EXPECT_THAT(run.err, Not(HasSubstr("(the job")));
    EXPECT_THAT(reprise("tender t.json").err,
                AllOf(HasSubstr(result.cases[0].input_digest), HasSubstr(result.cases[1].input_digest)));
  }
}

TEST_F(Tenders, SizeEachJobForItsOwnDeadline) {
  write_text_file(file("t.json"), R"({"sustain_s": 0.1, "jobs": [
      {"name": "bulk", "workload": "minkowski", "per_hour": 1},
      {"name": "alert", "workload": "minkowski", "per_hour": 1, "deadline_s": 1}],
      "limits": [{"workload": "minkowski", "variant": "cpu-tuned", "min_jobs_per_hour": 15000, "sustain_method": "command"}]})");
  ASSERT_EQ(reprise("run --spec t.json --variant cpu-tuned --launches 1 --samples 2 --out o.json").status, 0);
  Result result = read_result(file("o.json"));
  ASSERT_EQ(result.cases.size(), 2);
  EXPECT_EQ(result.cases[0].key.deadline_s(), std::nullopt);
  EXPECT_EQ(result.cases[1].key.deadline_s(), 1);
  result.build.dirty = false;  // The tests also run while the checkout is being changed.
  result.cases[0].sustained = sustained_case("x", 5).sustained;
  result.cases[1].sustained = sustained_case("x", 4).sustained;
  if (auto& run = result.cases[1].sustained) run->latency_p99_s = 0.5;
  write_result(file("o.json"), result);
  const Json sized = compared("--spec t.json o.json")["sizing"][0];
  EXPECT_EQ(sized["defects"], Json::array());
  EXPECT_NEAR(sized["jobs"][0]["per_hour"], 18000, 1e-6);
  EXPECT_NEAR(sized["jobs"][1]["per_hour"], 14400, 1e-6);
  ASSERT_EQ(reprise("accept s.json o.json --write").status, 0);
  EXPECT_EQ(reprise("accept s.json o.json").status, 0);
  EXPECT_THAT(reprise("run --spec s.json --dry-run").out, HasSubstr("sustain_deadline_s=1"));
}

TEST_F(Tenders, GetNoAnnexIfNoVendorCouldDoAJob) {
  write_text_file(file("notes.txt"), "not an image");
  for (const auto& [job, cause] : std::map<std::string, std::string>{
           {R"("subtraction", "parameters": {"width": 64, "height": 64})", "no usable stars"},
           {R"("subtraction", "inputs": {"science": "notes.txt", "template": "notes.txt"})",
            "not a FITS file"},
           {R"("subtraction", "inputs": {"science": "notes.txt"})", "template"},
           {R"("pulsar-search", "parameters": {"channels": 16, "dm_low": 300, "dm_high": 100})",
            "runs backwards"},
           {R"("minkowski", "input_digest": "1234")", "no offer would count"}}) {
    write_text_file(file("bad.json"),
                    R"({"jobs": [{"name": "mine", "per_hour": 1, "workload": )" + job + "}]}");
    const Outcome outcome = reprise("tender bad.json");
    expect_refusal(outcome, cause);
    EXPECT_THAT(outcome.err, HasSubstr("the job 'mine'"));
  }
}

TEST_F(Tenders, GetNoAnnexIfNoVendorCouldMeetALimit) {
  for (const auto& [limit, cause] : std::map<std::string, std::string>{
           {R"("subtraction", "parameters": {"width": 64, "height": 64})", "no usable stars"},
           {R"("minkowski", "inputs": {"volume": "gone.npy"})", "gone.npy"},
           {R"("minkowski", "input_digest": "1234")", "no offer would count"}}) {
    write_text_file(file("bad.json"), R"({"jobs": [{"workload": "minkowski", "per_hour": 1}],
        "limits": [{"variant": "cuda-tuned", "max_seconds": 1, "workload": )" +
                                          limit + "}]}");
    const Outcome outcome = reprise("tender bad.json");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, ContainsRegex("the limit on .*cuda-tuned.*" + cause));
  }
}

TEST_F(Tenders, TellTheDigestThatARunOfEachJobHas) {
  write_text_file(file("t.json"), R"({"jobs": [{"workload": "minkowski", "per_hour": 1},
      {"workload": "subtraction", "per_hour": 1, "input_digest": "12", "inputs": {"science": "a", "template": "b"}}]})");
  const Outcome annex = reprise("tender t.json");
  EXPECT_EQ(annex.status, 0);
  EXPECT_THAT(annex.err, HasSubstr("'subtraction' was not tried"));
  write_text_file(file("one.json"),
                  R"({"sustain_s": 0.1, "jobs": [{"workload": "minkowski", "per_hour": 1}]})");
  ASSERT_EQ(reprise("run --spec one.json --variant cpu-tuned --launches 1 --samples 1 --out r.json").status,
            0);
  EXPECT_THAT(annex.err, HasSubstr(read_result(file("r.json")).cases.at(0).input_digest));
}

TEST_F(Tenders, PrintTheAnnexOfTheExample) {
  const Outcome annex = reprise("tender", {source_folder() / "examples/observatory.json"});
  EXPECT_EQ(annex.status, 0) << annex.err;
  EXPECT_THAT(annex.out, ContainsRegex("camera .*48000.*reprise run --spec observatory.json .*60 s"));
  EXPECT_THAT(annex.out, Not(HasSubstr("42000"))) << "one vendor must not see another's price";
}

}  // namespace
}  // namespace reprise::test
