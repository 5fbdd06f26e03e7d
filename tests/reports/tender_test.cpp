// One spec from the call for offers to the delivery.
#include <fmt/ranges.h>

#include <cmath>
#include <functional>

#include "harness/digest.hpp"
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Not;

// The jobs need 10 and 5 a second.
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
  EXPECT_THAT(advice(),
              HasSubstr("No choice can be made until the spec has a price for a, which needs 3 nodes"));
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

TEST_F(Tenders, HoldADeliveryToTheOffer) {
  keep(offer("a", 5, 10));
  keep(offer("n1", 4.8, 10));
  EXPECT_EQ(reprise("accept t.json n1.json --offer a.json").status, 0);
  EXPECT_EQ(reprise("accept t.json n1.json --offer a.json --tolerance 2").status, 1);
  Result weak = offer("n2", 4, 10);
  weak.machine.ceilings.gpu = GpuCeilings{.read_bytes_per_s = 2200e9};
  keep(weak);
  EXPECT_THAT(
      reprise("accept t.json n2.json --offer a.json").out,
      ContainsRegex("GPU's memory is 2200 GB/s.*'camera': 14400 jobs an hour, against 18000 offered"));
  write_text_file(file("nodes.txt"), "n1\nn2\n");
  const Outcome too_few = reprise("accept t.json n1.json n2.json --nodes nodes.txt");
  EXPECT_EQ(too_few.status, 1);
  EXPECT_THAT(too_few.out, HasSubstr("the delivery: enough nodes: 2 nodes can do 72%"));
  EXPECT_EQ(reprise("accept t.json n1.json n2.json").status, 0);
  save("empty.json", {timed_case("x", "v", 1)});
  expect_refusal(reprise("accept t.json n1.json --offer empty.json"), "cannot stand for the offer");
}

TEST_F(Tenders, AllowTheShortfallThatTheyName) {
  keep(offer("a", 5, 10));
  for (const double rate : {4.51, 4.49}) {
    keep(offer("n1", rate, 10));
    EXPECT_EQ(reprise("accept t.json n1.json --offer a.json --tolerance 10").status, rate > 4.5 ? 0 : 1);
  }
}

TEST_F(Tenders, CountEachListedNodeOnceAndAskForAsManyAsTheOfferNeeds) {
  const auto node = [](const std::string& name) { return offer(name, 0.5, 0.26); };  // 20 + 19.2 of them.
  keep(node("a"));
  make_folder(file("d"));
  std::string list;
  const auto deliver = [&](int number) {
    write_result(file(fmt::format("d/n{}.json", number)), node(fmt::format("n{}.site.org", number)));
    write_text_file(file("d/nodes.txt"), list += fmt::format("n{}\n", number));
  };
  for (int number = 1; number < 40; ++number) deliver(number);
  write_result(file("d/n1-again.json"), node("n1.site.org"));
  write_result(file("d/offer.json"), node("a"));
  const Outcome one_short = reprise("accept t.json d --offer a.json");
  EXPECT_EQ(one_short.status, 1);
  EXPECT_THAT(one_short.out, ContainsRegex("enough nodes: 39 nodes can do 99% .* call for 40\n"));
  deliver(40);
  const Outcome whole = reprise("accept t.json d --offer a.json");
  EXPECT_EQ(whole.status, 0) << whole.out;
  EXPECT_THAT(whole.out, HasSubstr("Accepted. Nodes: 41.")) << "the 40 and the offer's, from 42 results";
}

TEST_F(Tenders, TakeNoResultForTwoNodesOfOneName) {
  keep(offer("n1", 50, 50));
  write_text_file(file("nodes.txt"), "n1.east.org\nn1.west.org\n");
  expect_refusal(reprise("accept t.json n1.json --nodes nodes.txt"), "could be n1.east.org or n1.west.org");
  write_text_file(file("nodes.txt"), "n1.east.org\nn10.west.org\n");
  EXPECT_THAT(reprise("accept t.json n1.json --nodes nodes.txt").out,
              ContainsRegex("n10.west.org: a result.*1 of 2"));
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

TEST_F(Tenders, WriteTheHardwareAndTheStagesOfAReference) {
  const auto node = [](const std::string& name, double sum_s) {
    Case one = staged_case({{"upload", 0.1}, {"sum", sum_s}});
    one.work.stages = {"sum"};
    return Result{.machine = gpu_node(name), .cases = {one}};
  };
  keep(node("a", 0.001));
  ASSERT_EQ(reprise("accept s.json a.json --write").status, 0);
  EXPECT_EQ(reprise("accept s.json a.json").status, 0);
  Result other = node("b", 0.0013);
  other.machine.gpus[0] = {.name = "NVIDIA H100", .driver = "570", .core_clock_mhz = 1410};
  other.machine.memory_bytes /= 4;
  other.machine.ceilings.host.read_bytes_per_s /= 2;
  keep(other);
  EXPECT_THAT(reprise("accept s.json b.json").out,
              ContainsRegex("gpu_name.*ECC off.*min_memory_gib.*min_host_gb_per_s.*stage sum: 0.0013 s"));
  keep(node("c", 0.001));
  const std::string page = reprise("report a.json b.json c.json --cluster --format markdown").out;
  EXPECT_THAT(
      page,
      ContainsRegex("b +\\| different \\| its ECC is disabled, where 2 .*core clock is 1410.*driver is 570.*"
                    "memory is 25%.*host's memory is 50%"));
  EXPECT_THAT(page, HasSubstr("With other hardware or settings: 1."));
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

TEST_F(Tenders, RerunAWrittenSpecOnTheInputOfItsReference) {
  ASSERT_EQ(reprise("generate minkowski --seed 5 --out site").status, 0);
  for (const std::string input : {"--input volume=site/volume.npy --set threshold=0.5", "--seed 7"}) {
    std::filesystem::remove(file("site/s.json"));
    const std::string options = " --launches 1 --samples 2 --overwrite --out ";
    ASSERT_EQ(reprise(fmt::format("run minkowski --variant serial {}{}a.json", input, options)).status, 0);
    Result reference = read_result(file("a.json"));
    reference.build.dirty = false;  // The tests also run while the checkout is being changed.
    write_result(file("a.json"), reference);
    ASSERT_EQ(reprise("accept site/s.json a.json --write").status, 0);
    const Outcome rerun = reprise("run --spec site/s.json" + options + "b.json");
    ASSERT_EQ(rerun.status, 0) << rerun.err;
    EXPECT_EQ(read_result(file("b.json")).cases.at(0).input_digest, reference.cases.at(0).input_digest);
  }
}

TEST_F(Tenders, HoldEachLimitToTheCaseWithItsOwnFiles) {
  for (const char* size : {"small", "large"}) {
    make_folder(file(size));
    write_text_file(file(size) / "a.fits", size);
  }
  const auto on = [&](const char* size, const std::string& name, double seconds) {
    Case one = timed_case("x", "v", seconds);
    one.key.inputs["image"] = {.file = name, .digest = Digest().add_file(file(size) / "a.fits").hex()};
    return one;
  };
  write_text_file(file("s.json"), R"({"limits": [
      {"workload": "x", "variant": "v", "inputs": {"image": "small/a.fits"}, "max_seconds": 2},
      {"workload": "x", "variant": "v", "inputs": {"image": "large/a.fits[2]"}, "max_seconds": 20}]})");
  save("both.json", {on("small", "a.fits", 1), on("large", "renamed.fits[2]", 10)});
  EXPECT_EQ(reprise("accept s.json both.json").status, 0);
  for (const Case& other : {on("small", "a.fits[2]", 1), on("large", "a.fits[1]", 1)}) {
    save("other.json", {on("small", "a.fits", 1), other});
    EXPECT_THAT(reprise("accept s.json other.json").out, HasSubstr("did not have the spec's files"));
  }
}

TEST_F(Tenders, KeepTheFilesOfOneNameApartInAWrittenSpec) {
  const auto on = [](const std::string& name, const std::string& digest) {
    Case one = timed_case("x", "v", 1);
    one.key.inputs["image"] = {.file = name, .digest = digest};
    one.input_digest = digest;
    return one;
  };
  save("r.json", {on("a.fits", "1111111111"), on("a.fits", "2222222222"), on("b.fits", "3333333333")});
  EXPECT_THAT(reprise("accept s.json r.json --write").err,
              HasSubstr("11111111/a.fits, 22222222/a.fits, b.fits"));
  EXPECT_THAT(read_text_file(file("s.json")), HasSubstr("22222222/a.fits"));
  EXPECT_EQ(reprise("accept s.json r.json").status, 0);
}

TEST_F(Tenders, PrintTheAnnexOfTheExample) {
  const Outcome annex = reprise("tender", {source_folder() / "examples/observatory.json"});
  EXPECT_EQ(annex.status, 0) << annex.err;
  EXPECT_THAT(annex.out, ContainsRegex("camera .*48000.*reprise run --spec observatory.json .*60 s"));
  EXPECT_THAT(annex.out, Not(HasSubstr("42000"))) << "one vendor must not see another's price";
}

}  // namespace
}  // namespace reprise::test
