// Sets of levels in found rules, on synthetic recordings.
#include <fmt/format.h>

#include <numeric>

#include "tests/synth/recordings.hpp"

namespace pilot::test {
namespace {

struct Habitats {
  size_t count = 0;
  bool text = false;

  std::string cell(size_t level) const { return (text ? "h" : "") + std::to_string(level); }
  std::string list(const std::vector<size_t>& levels) const {
    std::vector<std::string> all;
    for (const size_t level : levels) all.push_back(text ? quote(cell(level)) : cell(level));
    return fmt::format("{}", fmt::join(all, ", "));
  }

  // An animal that starts to feed by `start(level)`, and stops by a constant chance.
  std::string policy(size_t frames, auto start, const std::string& options = "") const {
    Random random(count);
    std::string csv = "habitat,state\n";
    size_t level = 0;
    bool feeds = false;
    for (size_t t = 0; t < frames; ++t) {
      if (t % 8 == 0) level = random.below(count);
      feeds = feeds != (random.uniform() < (feeds ? 0.15 : start(level)));
      csv += cell(level) + (feeds ? ",feed\n" : ",idle\n");
    }
    std::vector<size_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    const std::string written = synth("actions IDLE, FEED\nlabel \"state\"\ninput habitat levels " +
                                          list(all) + "\nfeatures habitat\nfunctions\n" + all_open,
                                      csv, options)
                                    .policy;
    return written.substr(written.find("\nrule "));
  }
};

TEST_CASE("the levels that decide are found as one set") {
  const Habitats habitats = GENERATE(Habitats{8, false}, Habitats{8, true}, Habitats{200, true});
  const std::string rules = habitats.policy(
      500 * std::min<size_t>(habitats.count, 40),
      [](size_t level) { return level == 2 || level == 5 || level == 7 ? 0.6 : 0; });
  CAPTURE(rules);
  CHECK(contains(rules,
                 "IDLE -> FEED when habitat in (" + habitats.list({2, 5, 7}) + ") and chance(0."));
  CHECK(contains(rules, "FEED -> IDLE when chance(0.1"));
}

TEST_CASE("a set of levels may multiply a rate") {
  const Habitats habitats{20, true};
  const std::string rules =
      habitats.policy(12'000, [](size_t level) { return level % 5 == 1 ? 0.25 : 0.04; });
  CAPTURE(rules);
  CHECK(contains(rules, "habitat in (" + habitats.list({1, 6, 11, 16}) + ")"));
}

TEST_CASE("levels that mean nothing make no rule") {
  const Habitats habitats = GENERATE(Habitats{10, false}, Habitats{300, true});
  const std::string reading = GENERATE("switches", "modes");
  const std::string rules =
      habitats.policy(4000, [](size_t) { return 0.1; }, "--read-as " + reading);
  CAPTURE(rules, reading);
  CHECK_FALSE(contains(rules, "habitat in"));
  CHECK_FALSE(contains(rules, "habitat =="));
}

}  // namespace
}  // namespace pilot::test
