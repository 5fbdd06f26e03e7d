// Whether delivered nodes are held to the spec and to the offer.
#include "harness/digest.hpp"
#include "tests/reports/tender_helpers.hpp"

namespace reprise::test {
namespace {

using ::testing::ContainsRegex;
using Deliveries = Tenders;

TEST_F(Deliveries, HoldADeliveryToTheOffer) {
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

TEST_F(Deliveries, AllowTheShortfallThatTheyName) {
  keep(offer("a", 5, 10));
  for (const double rate : {4.51, 4.49}) {
    keep(offer("n1", rate, 10));
    EXPECT_EQ(reprise("accept t.json n1.json --offer a.json --tolerance 10").status, rate > 4.5 ? 0 : 1);
  }
}

TEST_F(Deliveries, CountEachListedNodeOnceAndAskForAsManyAsTheOfferNeeds) {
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

TEST_F(Deliveries, CountNoNodeTwiceUnderAnotherName) {
  const auto run = [](const std::string& name, const std::string& started, const std::string& gpu) {
    Result result = offer(name, 20, 20);  // One of them is enough.
    result.started = started;
    result.machine.gpus[0].uuid = gpu;
    return result;
  };
  write_text_file(file("nodes.txt"), "Hostname\nn1 slots=4\nn2 slots=4\n");
  keep(run("a", "1", "GPU-1"));
  keep(run("n1", "2", "GPU-1"));
  const auto outcome_with = [&](const Result& second) {
    keep(second);
    return reprise("accept t.json n1.json n2.json --offer a.json --nodes nodes.txt");
  };
  EXPECT_EQ(outcome_with(run("n2", "3", "GPU-2")).status, 0);
  for (const auto& [second, cause] : std::vector<std::pair<Result, std::string>>{
           {run("n2", "3", "GPU-1"), "n2 has the same GPU as n1"},
           {run("n2", "2", "GPU-2"), "n2 has the same samples as n1"},
           {run("n2", "1", "GPU-2"), "n2 has the same samples as the offer"}}) {
    const Outcome outcome = outcome_with(second);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr(cause));
  }
}

TEST_F(Deliveries, AcceptNoNodeThatThrottlesOrDrawsMoreThanWasOffered) {
  keep(offer("a", 5, 10));
  const auto verdict = [&](const std::vector<double>& speeds, double watts) {
    Result node = offer("n1", 5, 10);
    for (Case& one : node.cases) {
      if (auto& run = one.sustained) run->gpu_j = watts / run->jobs_per_s;
    }
    if (auto& run = node.cases[0].sustained) run->speed = TimeSeries{{15, 30, 45, 60}, speeds};
    keep(node);
    return reprise("accept t.json n1.json --offer a.json").out;
  };
  EXPECT_THAT(verdict({5.2, 5.1, 4.9, 4.8}, 990), HasSubstr("Each node passes"));
  EXPECT_THAT(verdict({7, 6, 5, 2}, 990), HasSubstr("slowed down to 7200 jobs an hour, against 18000"));
  EXPECT_THAT(verdict({5, 5, 5, 5}, 1200), HasSubstr("measured 1200 W, against 1000 offered"));
}

TEST_F(Deliveries, TellANoisyProbeOfTheLinkFromANarrowLink) {
  const auto with_link = [](const std::string& name, double gb_per_s) {
    Result result = offer(name, 5, 10);
    result.machine.ceilings.gpu =
        GpuCeilings{.upload_bytes_per_s = gb_per_s * 1e9, .download_bytes_per_s = 55e9};
    return result;
  };
  keep(with_link("a", 54));
  keep(with_link("n1", 42));
  keep(with_link("n2", 27));
  EXPECT_EQ(reprise("accept t.json n1.json --offer a.json").status, 0);
  EXPECT_THAT(reprise("accept t.json n2.json --offer a.json").out, HasSubstr("min_link_gb_per_s"));
  EXPECT_EQ(reprise("accept t.json n2.json --offer a.json --tolerance 110").status, 0);
}

TEST_F(Deliveries, TakeNoResultForTwoNodesOfOneName) {
  keep(offer("n1", 50, 50));
  write_text_file(file("nodes.txt"), "n1.east.org\nn1.west.org\n");
  expect_refusal(reprise("accept t.json n1.json --nodes nodes.txt"), "could be n1.east.org or n1.west.org");
  write_text_file(file("nodes.txt"), "n1.east.org\nn10.west.org\n");
  EXPECT_THAT(reprise("accept t.json n1.json --nodes nodes.txt").out,
              ContainsRegex("n10.west.org: a result.*1 of 2"));
}

TEST_F(Deliveries, WriteTheHardwareAndTheStagesOfAReference) {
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

TEST_F(Deliveries, RerunAWrittenSpecOnTheInputOfItsReference) {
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

TEST_F(Deliveries, HoldEachLimitToTheCaseWithItsOwnFiles) {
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

TEST_F(Deliveries, KeepTheFilesOfOneNameApartInAWrittenSpec) {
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

}  // namespace
}  // namespace reprise::test
