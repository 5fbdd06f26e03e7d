// No command loses or leaks anything of a user's, and none leaves anything behind.
#include <sys/stat.h>

#include <csignal>

#include "datasets/formats/fits.hpp"
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "support/privacy.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

class UsersFiles : public InFolder {
 protected:
  /// In the script, "$0" is the program.
  [[nodiscard]] Outcome shell(const std::string& script, const std::string& program = "reprise") const {
    return finish(start({"bash", "-c", "set -o pipefail; " + script, built(program)}));
  }
  void succeed(const std::string& line, const Arguments& more = {}) const {
    const Outcome outcome = reprise(line, more);
    EXPECT_EQ(outcome.status, 0) << line << ": " << outcome.err;
  }
  void generate_all() const {
    succeed("generate subtraction --set width=400 --set height=400 --out stars");
    succeed("generate pulsar-search --out sky");
    succeed("generate minkowski --out foam");
    succeed("generate image-difference --out photos");
    succeed("run image-difference --variant serial --samples 1 --out r.json");
  }
  [[nodiscard]] std::string text_of(const std::string& name) const { return read_text_file(file(name)); }
  [[nodiscard]] std::vector<std::string> hidden() const {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(file("")); entry != end(entry);
         entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.')) names.push_back(entry->path());
    }
    // A running program may remove a folder while it is being listed.
    return error == std::errc::no_such_file_or_directory ? hidden() : names;
  }

  // Each ends in the option that names an output.
  const std::vector<std::pair<std::string, std::string>> commands_{
      {"subtract stars/science.fits stars/template.fits --out", "x.fits"},
      {"subtract stars/science.fits stars/template.fits --out d.fits --noise-out", "n.fits.gz"},
      {"subtract stars/science.fits stars/template.fits --out d.fits --mask-out", "m.fits.fz"},
      {"search sky/pulsar.fil --dm 30 --csv --out", "search.csv"},
      {"minkowski foam/volume.npy --threshold 0.5 --csv --out", "minkowski.csv"},
      {"features photos/first.png --out", "x.key"},
      {"match photos/first.png photos/first.png --csv --out", "match.csv"},
      {"report r.json --format markdown --out", "x.md"},
      {"run image-difference --variant serial --samples 1 --out", "x.json"},
      {"run image-difference --variant serial --samples 1 --benchmark-out", "export.json"},
      {"profile image-difference --variant serial --trace", "trace.json"}};
};

TEST_F(UsersFiles, OnlyACommandsOwnOutputIsReplacedUnlessItIsTold) {
  generate_all();
  for (const auto& [line, name] : commands_) {
    SCOPED_TRACE(line);
    const std::string theirs = line.starts_with("subtract") ? text_of("stars/science.fits")
                                                            : R"({"traceEvents": [], "benchmarks": []})";
    write_text_file(file(name), theirs);
    expect_refusal(reprise(line, {name}), "left as it is");
    EXPECT_TRUE(text_of(name) == theirs);
    succeed(line, {name, "--overwrite"});
    EXPECT_FALSE(text_of(name) == theirs);
    chmod(file(name).c_str(), 0600);
    succeed(line, {name});
    EXPECT_EQ(std::filesystem::status(file(name)).permissions(), std::filesystem::perms{0600});
  }
  EXPECT_THAT(hidden(), IsEmpty());

  for (const auto& [command, text] :
       {std::pair(3, "frequency_hz,period_s\n1,1\n"), std::pair(3, R"({"candidates": ["mine"]})"),
        std::pair(4, "threshold,volume_fraction\n"), std::pair(6, "x1,y1,x2,y2\n")}) {
    write_text_file(file("mine.csv"), text);
    expect_refusal(reprise(commands_[command].first, {"mine.csv"}), "left as it is");
  }
  write_text_file(file("birds"), "50\n");
  expect_refusal(reprise(commands_[3].first, {"birds", "--ignore", "birds", "--overwrite"}), "is an input");
  expect_refusal(reprise("report . --format md --out r.json --overwrite"), "may be an input");

  // An image that was made from ours has its header, but is the user's work.
  std::filesystem::copy_file(file("d.fits"), file("retouched.fits"));
  expect_refusal(reprise(commands_[0].first, {"retouched.fits"}), "left as it is");
  succeed("hotpants -inim stars/science.fits -tmplim stars/template.fits -outim retouched.fits");
  std::filesystem::create_hard_link(file("stars/science.fits"), file("alias.fits"));
  expect_refusal(reprise(commands_[0].first, {"alias.fits", "--overwrite"}), "is an input");
}

TEST_F(UsersFiles, AStreamIsAppendedToAndGetsTheOutputAlone) {
  generate_all();
  for (const auto& [line, name] : commands_) {
    SCOPED_TRACE(line);
    const Outcome dash = reprise(line, {"-"});
    ASSERT_EQ(dash.status, 0) << dash.err;
    EXPECT_FALSE(std::filesystem::exists(file("-")));
    if (name.ends_with(".json")) {
      EXPECT_TRUE(Json::accept(dash.out)) << dash.out;
    }
    for (const char* stream : {" /dev/stdout >>all", " /dev/fd/5 5>>all", " >(cat >>all) && wait $!"}) {
      write_text_file(file("all"), "earlier\n");
      EXPECT_EQ(shell("\"$0\" " + line + stream).status, 0) << stream;
      EXPECT_THAT(text_of("all"), StartsWith("earlier\n" + dash.out.substr(0, 20))) << stream;
    }
  }
  succeed(commands_[0].first, {"/dev/null"});
  expect_refusal(reprise(commands_[3].first, {"/dev/fd/77"}), "not open for writing");
  expect_refusal(reprise("reproduce --quick --out -"), "name a folder");
  expect_refusal(reprise("run image-difference --out - --resume"), "--resume needs a file");
}

TEST_F(UsersFiles, ALinkStaysALinkEvenIfItsTargetIsMissing) {
  make_folder(file("store"));
  std::filesystem::create_symlink("store/second", file("first"));
  std::filesystem::create_symlink("real", file("store/second"));
  write_text_file(file("first"), "text");
  EXPECT_TRUE(is_symlink(file("first")));
  EXPECT_EQ(text_of("store/real"), "text");
  std::filesystem::create_symlink("loop", file("loop"));
  EXPECT_INPUT_ERROR(write_text_file(file("loop"), ""), "Too many levels");
  std::filesystem::create_symlink("unmounted/file", file("astray"));
  EXPECT_INPUT_ERROR(write_text_file(file("astray"), ""), "No such file");
}

TEST_F(UsersFiles, ARunKeepsEveryResultThatItDoesNotSupersede) {
  const std::string run = "run image-difference --variant serial ";
  succeed(run + "--samples 2");
  succeed(run + "--samples 2");
  succeed(run + "--samples 3 --seed 1 --set width=64,640");
  int number = std::filesystem::exists(file("earlier")) ? 1 : 0;
  for (const char* less :
       {"--samples 3", "--samples 1", "--samples 1 --label other", "--samples 1 --label other --seed 2"}) {
    const std::string before = text_of("result.json");
    const std::string copy = "earlier/result-" + std::to_string(++number) + ".json";
    EXPECT_THAT(reprise(run + less).err, HasSubstr("kept as " + copy)) << less;
    EXPECT_EQ(text_of(copy), before);
  }
  std::filesystem::remove_all(file("earlier"));
  succeed(run + "--samples 1 --overwrite");
  succeed(run + "--samples 1");
  succeed(run + "--samples 2 --launches 2");
  EXPECT_THAT(files(), ElementsAre("result.json"));
}

TEST_F(UsersFiles, AQuickReproductionKeepsTheFullOneWithItsReport) {
  ASSERT_EQ(reprise("reproduce matrices --samples 1 --launches 1", {}, "my-reprise").status, 0);
  const std::string result = text_of("reproduction/result.json");
  const std::string report = text_of("reproduction/report.html");
  ASSERT_EQ(reprise("reproduce matrices --quick", {}, "my-reprise").status, 0);
  EXPECT_EQ(text_of("reproduction/earlier/result-1.json"), result);
  EXPECT_TRUE(text_of("reproduction/earlier/report-1.html") == report);

  ASSERT_EQ(
      reprise("reproduce matrices --quick --samples 1 --launches 3 --overwrite", {}, "my-reprise").status, 0);
  EXPECT_THAT(reprise("reproduce matrices --quick --samples 1", {}, "my-reprise").err,
              HasSubstr("result-2.json"));
  const std::string quick_report = text_of("reproduction/report.html");
  ASSERT_EQ(reprise("reproduce matrices --resume --launches 1", {}, "my-reprise").status, 2);
  ASSERT_EQ(reprise("reproduce matrices --resume", {}, "my-reprise").status, 0);
  EXPECT_TRUE(text_of("reproduction/earlier/report-3.html") == quick_report);
}

TEST_F(UsersFiles, NothingThatIsSentAwayNamesAFolderAUserOrAHost) {
  const std::string folder = file("alice smith/secret").string();
  succeed("generate subtraction --set width=400 --set height=400 --out", {folder});
  std::filesystem::rename(folder + "/science.fits", folder + "/nächte 100%.fits");
  const std::string science = folder + "/nächte 100%.fits";
  const Arguments inputs{"--input", "science=" + science,
                         "--input=template=alice smith/secret/template.fits"};
  succeed("run subtraction --variant cpu-tuned --samples 1 --label a/b --benchmark-out export.json --out " +
              file("r.json").string(),
          inputs);
  EXPECT_EQ(read_result(file("r.json")).cases.at(0).key.inputs.at("science").file, "nächte 100%.fits");
  EXPECT_THAT(read_result(file("r.json")).command, ::testing::Contains("a/b"));
  // The files are known by their names and digests.
  succeed("run subtraction --variant cpu-tuned --samples 1 --launches 2 --resume --out r.json", inputs);
  ASSERT_EQ(read_result(file("r.json")).cases.size(), 1);
  EXPECT_EQ(read_result(file("r.json")).cases[0].process_count(), 2);

  Result old = read_result(file("r.json"));
  old.command = {"/home/alice/bin/reprise", "--out=/home/alice"};
  old.build.flags["cxx"] = "-O3 -I/home/alice/include";
  old.cases[0].key.inputs["science"].file = science;
  old.cases[0].notes = {science + ": has no gain"};
  write_result(folder + "/old.json", old);
  ASSERT_EQ(finish(start({"LOGNAME=alice", built("reprise"), "subtract", science, folder + "/template.fits",
                          "--out", file("d.fits")}))
                .status,
            0);
  const FitsHeader header = FitsReader(file("d.fits")).header();
  EXPECT_EQ(header.text("TARGET"), "n%C3%A4chte 100%25.fits");
  EXPECT_EQ(header.text("TARGDIG"), old.cases[0].key.inputs["science"].digest);
  EXPECT_EQ(header.text("ORIGIN"), std::nullopt);
  const Arguments both{file("r.json"), folder + "/old.json"};
  for (const std::string& text :
       {text_of("r.json"), text_of("export.json"), read_start(file("d.fits"), 20000),
        reprise("report --format markdown", both).out, reprise("report --cluster --format csv", both).out,
        reprise("compare --json", both).out}) {
    EXPECT_THAT(text, Not(IsEmpty()));
    for (const char* word : {"alice", "secret", ".reprise-"})
      EXPECT_EQ(text.find(word), std::string::npos) << word << " in " << text.substr(0, 40);
  }
}

TEST(Privacy, LeavesTextThatNamesNoFolder) {
  for (const char* text : {"3 GB/s", "serial / tuned", "1/2 of it", "-O3 -DA=1/2", "/"})
    EXPECT_EQ(without_folders(text), text);
  EXPECT_EQ(without_folders("cannot open '/data/a/b.fits': see (/x/y), --sysroot=/opt/z"),
            "cannot open 'b.fits': see (y), --sysroot=z");
}

TEST_F(UsersFiles, ASignalOrAClosedPipeLeavesNoScratch) {
  make_folder(file("tmp"));
  const Outcome piped =
      shell("TMPDIR=tmp \"$0\" run toy --variant serial --variant z-right 2>&1 | true", "reprise-faulty");
  EXPECT_EQ(piped.status, 128 + SIGPIPE);
  EXPECT_THAT(hidden(), IsEmpty());
  for (const int signal : {SIGTERM, SIGHUP, SIGUSR1}) {
    for (const char* command : {"run", "profile"}) {
      const pid_t id = start({"TMPDIR=tmp", "REPRISE_TEST_GATE=gate", built("reprise-faulty"), command, "toy",
                              "--variant", "waits-at-gate"});
      EXPECT_TRUE(comes_true([&] { return std::filesystem::exists(file("gate")) && hidden().size() <= 3; }));
      kill(id, signal);
      EXPECT_THAT(finish(id).status, ::testing::AnyOf(-signal, 128 + signal));
      EXPECT_THAT(hidden(), IsEmpty()) << command << ' ' << signal;
      std::filesystem::remove(file("gate"));
    }
  }
}

TEST_F(UsersFiles, ALaterRunRemovesADeadOnesScratchButNotALiveOnes) {
  make_folder(file("tmp"));
  make_folder(file("tmp/.reprise-settings"));
  const pid_t first = start({"TMPDIR=tmp", "REPRISE_TEST_GATE=tmp/gate", built("reprise-faulty"), "run",
                             "toy", "--variant", "waits-at-gate", "--resume"});
  EXPECT_TRUE(comes_true([&] { return std::filesystem::exists(file("tmp/gate")) && hidden().size() == 4; }));
  const std::string other = "TMPDIR=tmp \"$0\" run toy --variant z-right ";
  expect_refusal(shell(other + "--resume", "reprise-faulty"), "another run is writing it");
  EXPECT_EQ(shell(other + "--out other.json", "reprise-faulty").status, 0);
  EXPECT_EQ(hidden().size(), 4);
  kill(first, SIGKILL);
  EXPECT_EQ(finish(first).status, -SIGKILL);
  EXPECT_EQ(hidden().size(), 4);
  EXPECT_EQ(shell(other + "--out other.json", "reprise-faulty").status, 0);
  EXPECT_THAT(hidden(), ElementsAre(file("tmp/.reprise-settings").string()));
}

TEST_F(UsersFiles, AMissingTemporaryFolderIsBadInput) {
  for (const char* line :
       {"run image-difference", "profile image-difference --variant serial", "reproduce --quick", "machine"})
    expect_refusal(shell(std::string("TMPDIR=missing \"$0\" ") + line), "TMPDIR");
}

TEST_F(UsersFiles, GenerateRefusesATakenNameBeforeItMakesAnything) {
  for (const WorkloadEntry* workload : registry().workloads()) {
    if (workload->name == "launch-overhead") continue;
    const std::string line = "generate " + workload->name + " --out " + workload->name;
    const std::string names = reprise(line).out;
    succeed(line);
    Parameters parameters = workload->info.sizes.at("quick").front();
    parameters.values.merge(default_values(workload->info.parameters).values);
    const ScratchFolder staging;
    const Path last = names.substr(names.rfind('/') + 1, names.size() - names.rfind('/') - 2);
    // The command may add files for outside programs to the workload's own.
    const Path own_last =
        workload->generate({.parameters = parameters, .folder = ScratchFolder().path()}).back().filename();
    const auto refuse_last = [&](const std::string& name) {
      if (name == own_last) throw InputError("taken");
    };
    EXPECT_INPUT_ERROR(
        workload->generate({.parameters = parameters, .folder = staging.path(), .require_free = refuse_last}),
        "taken")
        << workload->name;
    EXPECT_TRUE(std::filesystem::is_empty(staging.path())) << workload->name;
    write_text_file(file(workload->name) / last, "mine");
    expect_refusal(reprise(line), "--overwrite");
  }
}

}  // namespace
}  // namespace reprise::test
