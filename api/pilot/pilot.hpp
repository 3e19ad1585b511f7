// pilot's C++ interface: a call for each job of the command line. docs/api.md describes it.
// Programs built on an earlier header of this major version must go on working, so no released
// struct gains a member.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)

namespace pilot {

struct Model;

inline namespace v1 {

const char* version();

// Lines and columns count from 1, and are 0 where they are not known. In a program the end lies
// just past the last character at fault. In data a column is a field.
struct Fault {
  std::string cause;
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
  std::size_t end_line = 0;
  std::size_t end_column = 0;
  std::string text;  // all that, ready to show
};

// A fault in a program, in data, in a file or in a call's options. what() is ready to show.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;

  // As many as were found in one go.
  std::vector<Fault> faults() const;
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

// Part of what a command prints with `--json`. Asking for what it is not throws std::out_of_range.
class JsonValue {
 public:
  JsonValue operator[](const std::string& key) const;
  JsonValue operator[](std::size_t index) const;
  bool has(const std::string& key) const;
  std::vector<std::string> keys() const;
  std::vector<JsonValue> items() const;  // of a list or an object

  bool is_null() const;
  bool flag() const;
  double number() const;  // NaN for null
  std::string text() const;
  std::string dump() const;  // as the command prints it

 private:
  friend struct Inside;
  explicit JsonValue(std::shared_ptr<const void> node);

  std::shared_ptr<const void> node_;
};

// What a command prints, with `--json` and without, and what it warns of.
struct Findings {
  JsonValue json;
  std::string text;
  std::vector<std::string> warnings;
};

// What a command writes as CSV.
struct Rows {
  struct Cells {
    std::string name;
    std::vector<double> numbers;      // NaN is missing
    std::vector<std::int32_t> codes;  // of texts: positions in `levels`, or -1 for missing
    std::vector<std::string> levels;
  };

  std::vector<Cells> columns;
  std::vector<std::string> warnings;

  const Cells& operator[](const std::string& name) const;  // throws std::out_of_range
};

struct Picture {
  std::string svg;
  std::vector<std::string> warnings;
};

struct ReportPage {
  std::string html;
  std::map<std::string, std::string> figures;  // SVG, by name
  std::vector<std::string> warnings;
};

// Each option below is that of the command, and an empty one is left out.
struct InitOptions {
  std::string label = {};
  std::vector<std::string> observe = {};
  std::vector<std::string> ignore = {};
  std::vector<std::string> episode = {};
  std::string group = {};
  std::string time = {};
  std::size_t actions = 0;
};

struct SearchProgress {
  std::string stage;
  std::size_t candidates = 0;
  std::size_t size = 0;
};

struct SearchOptions {
  std::uint64_t seed = 0;
  std::size_t threads = 0;          // 0 is one for each core
  std::size_t max_size = SIZE_MAX;  // comparisons in the whole policy
  // Asked often, from any thread. Once it says yes, the best policy so far is the result.
  std::function<bool()> interrupted = {};
};

struct StudyOptions {
  SearchOptions search = {};
  std::optional<std::size_t> folds = {};
  bool validate = false;
  bool front = false;
  bool report = false;
  std::string read_as = {};
  std::optional<double> time_limit = {};
  std::function<void(const SearchProgress&)> progress = {};  // called from any thread
};

struct SimulationOptions {
  std::optional<std::size_t> rollouts = {};
  std::uint64_t seed = 0;
  std::string episode = {};
  std::size_t from = 0;
  std::size_t frames = SIZE_MAX;
  std::string scene = {};
  std::size_t threads = 0;
};

struct ExportedC {
  std::string bytes;
  Findings findings;  // the comparison with the engine, if there was one
};

struct Studied;
struct Drafted;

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

  // The whole of `pilot run` and of `pilot eval`, which take longer than those two.
  Rows decide(const Data& data, Belief belief = Belief::Filter) const;
  Findings assess(const Data& data) const;

  Findings explain(const Data& data) const;
  Findings explain(const Data& data, std::size_t frame, const std::string& episode = {}) const;
  ReportPage report(const Data& data, const std::optional<Data>& train = {},
                    const std::string& scene = {}) const;

  Rows simulate(const Data& data, const SimulationOptions& options = {}) const;
  // The baselines are fitted on `train`.
  Findings simulation_figures(const Data& data, const SimulationOptions& options = {},
                              const std::optional<Data>& train = {}) const;
  Picture heat_map(const Data& data, const SimulationOptions& options = {}) const;
  Picture trace(const Data& data, const SimulationOptions& options = {}) const;

  // The bytes of NAME.h or NAME.so, compared with the engine first if there is data.
  ExportedC export_c(const std::string& file, bool single_precision = false,
                     const std::optional<Data>& verify = {}) const;

  // `what` is "numbers", "rules" or "all".
  Studied repair(const Data& data, const std::string& what, const StudyOptions& options = {}) const;

 private:
  Policy(std::shared_ptr<const Model> model, std::string text);

  std::shared_ptr<const Model> model_;
  std::shared_ptr<const std::string> text_;
};

struct Learned {
  Policy policy;
  bool interrupted = false;
  std::vector<std::string> warnings;
};

struct Studied {
  Policy policy;
  std::map<std::size_t, Policy> front;  // by their comparisons
  Findings summary;
  ReportPage report;  // if it was asked for
};

// A program that may have holes.
class Sketch {
 public:
  static Sketch parse(const std::string& text, const std::string& path = "<sketch>");
  static Sketch read(const std::string& path);

  static Drafted init(const Data& data, const InitOptions& options = {});

  // These two take the text of any program. An Error from `check` holds the text's faults together
  // with the columns that the data lacks.
  static Findings check(const std::string& text, const std::optional<Data>& data = {},
                        const std::string& path = "<sketch>", bool base_sketches = false);
  static std::string format(const std::string& text, const std::string& path = "<sketch>");

  const std::string& text() const;

  Learned synthesize(const Data& data, const SearchOptions& options = {}) const;
  // The whole of `pilot synth`: the same policy, and then its baselines, its front and its folds.
  Studied study(const Data& data, const StudyOptions& options = {}) const;

 private:
  explicit Sketch(std::shared_ptr<const Model> model);

  std::shared_ptr<const Model> model_;
};

struct Drafted {
  Sketch sketch;
  std::vector<std::string> notes;  // what was guessed or left out
};

}  // namespace v1
}  // namespace pilot

#pragma GCC visibility pop
