// pilot's C++ interface: parse a sketch, synthesize a policy, run it. docs/api.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)

namespace pilot {

struct Model;

inline namespace v1 {

const char* version();

// A fault in a program, in data or in a file. what() is ready to show.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One episode in memory. Columns go by their exact headers, and are all of one length.
struct Recording {
  std::map<std::string, std::vector<double>> numbers;     // NaN is missing
  std::map<std::string, std::vector<std::string>> texts;  // the empty text is missing
  std::vector<int> labels;  // positions in `actions`, -1 if unknown; or none at all
};

struct Files {
  std::vector<std::string> paths;  // files and folders, read as the command line reads them
  std::string label = {};          // the label column, in place of the program's
};

using Data = std::variant<Files, std::vector<Recording>>;

enum class Belief { Filter, Policy, Smooth, Viterbi };

// All episodes end to end.
struct Decisions {
  std::vector<int> actions;           // the likeliest on each frame
  std::vector<double> probabilities;  // of every action, frame by frame
  std::vector<std::size_t> episodes;  // the first frame of each
  std::vector<std::string> warnings;
};

struct Scores {
  std::size_t frames = 0;
  std::map<std::string, double> figures;  // by the keys of `pilot eval --json`
  std::map<std::string, double> kappa;    // by action
  std::vector<std::string> warnings;
};

// A program with no holes. It never changes, so copies are cheap and threads may share it.
class Policy {
 public:
  // `path` names the text in messages, and is where `use "file"` looks from.
  static Policy parse(const std::string& text, const std::string& path = "<policy>");
  static Policy read(const std::string& path);

  const std::string& text() const;
  std::vector<std::string> actions() const;
  // The C header whose names start with `name`.
  std::string c_header(const std::string& name, bool single_precision = false) const;

  Decisions run(const Data& data, Belief belief = Belief::Filter) const;
  Scores evaluate(const Data& data) const;

 private:
  Policy(std::shared_ptr<const Model> model, std::string text);

  std::shared_ptr<const Model> model_;
  std::shared_ptr<const std::string> text_;
};

struct SearchOptions {
  std::uint64_t seed = 0;
  std::size_t threads = 0;          // 0 is one for each core
  std::size_t max_size = SIZE_MAX;  // comparisons in the whole policy
  // Asked often, from any thread. Once it says yes, the best policy so far is the result.
  std::function<bool()> interrupted = {};
};

struct Learned {
  Policy policy;
  bool interrupted = false;
  std::vector<std::string> warnings;
};

// A program that may have holes.
class Sketch {
 public:
  static Sketch parse(const std::string& text, const std::string& path = "<sketch>");
  static Sketch read(const std::string& path);

  Learned synthesize(const Data& data, const SearchOptions& options = {}) const;

 private:
  explicit Sketch(std::shared_ptr<const Model> model);

  std::shared_ptr<const Model> model_;
};

}  // namespace v1
}  // namespace pilot

#pragma GCC visibility pop
