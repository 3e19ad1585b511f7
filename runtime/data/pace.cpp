#include "runtime/data/pace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "runtime/data/csv/text.hpp"
#include "runtime/data/load.hpp"

namespace pilot {
namespace {

// A few steps say little about a pace.
constexpr size_t least_steps = 10;

double median(Series values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return (*std::max_element(values.begin(), middle) + *middle) / 2;
}

// In the fewest digits that are within this share of it.
double rounded(double value, double share) {
  double round = 0;
  for (int digits = 1; digits <= 17 && !(std::fabs(round - value) <= share * value); ++digits) {
    const std::string text = fmt::format("{:.{}g}", value, digits);
    std::from_chars(text.data(), text.data() + text.size(), round);
  }
  return round;
}

bool is_off(double step, double every, double factor = 1.5) {
  return std::max(step / every, every / step) > factor + 1e-9;
}

// An even clock has no steps near the line between one step and two.
bool is_uneven(const Steps& steps, double every) {
  const double share = steps.share_between(jitter::least * every, jitter::most * every);
  return steps.count() >= least_steps && share > 0.01 &&
         share * static_cast<double>(steps.count()) > 1.5;
}

// Far beyond the steps that an uneven clock makes by itself.
double gap_beyond(double step) { return rounded(6 * step, 0.05); }

class PaceFinder {
 public:
  PaceFinder(const Model& model, const Steps& all, std::span<const OwnSteps> each, const Warn& warn)
      : model_(model),
        all_(all),
        each_(each),
        warn_(warn),
        column_(csv::shown(model.columns[*model.clock].header)),
        usual_(all.usual()),
        pace_{model.every.value_or(rounded(usual_, 0.002)), model.gap} {
    for (const OwnSteps& own : each) {
      if (own.steps->count() < least_steps) continue;
      slowest_ = std::max(slowest_, own.steps->usual());
      if (stray_ == nullptr && is_off(own.steps->usual(), pace_.every)) stray_ = &own;
    }
  }

  Pace find() && {
    const bool uneven = !all_.coarse() && is_uneven(all_, pace_.every);
    const double gap = gap_beyond(std::max(all_.quantile(0.9), slowest_));
    // A finished policy is held to what it says, so that it means the same wherever it runs.
    const bool open = !pace_.gap && !(model_.every && model_.is_policy());
    if (open && (uneven || (stray_ != nullptr && !must_agree()))) {
      pace_.gap = gap;
    } else if (open && all_.coarse()) {
      pace_.gap = rounded(1.5 * all_.quantile(0.5), 0.05);
    }
    const std::string advice =
        fmt::format("if the clock is uneven, add `gaps over {}`", clock_time(model_, gap));
    check_all(advice);
    if (stray_ != nullptr && !is_off(usual_, pace_.every)) check_stray(advice);
    if (uneven && !pace_.gap) {
      warn_(
          fmt::format("the steps of column {} vary, so that a long one may be taken for a gap; {}",
                      column_, advice));
    }
    return pace_;
  }

 private:
  // Chances per frame cannot be learned from one file's episodes at different steps.
  bool must_agree() const {
    return !model_.is_policy() && std::ranges::any_of(each_, [&](const OwnSteps& own) {
      return own.file == stray_->file && own.steps->count() >= least_steps &&
             is_off(own.steps->usual(), stray_->steps->usual());
    });
  }

  void check_all(const std::string& advice) const {
    if (!is_off(usual_, pace_.every)) return;
    const std::string cause = fmt::format(
        "the median step of column {} is {}, but the program says `every {}`; its probabilities "
        "and windows are per frame",
        column_, clock_time(model_, usual_), clock_time(model_, pace_.every));
    // The more uneven the clock, the more its median moves from trial to trial.
    if (pace_.gap && !is_off(usual_, pace_.every, *pace_.gap / pace_.every / 3)) {
      warn_(cause);
      return;
    }
    const std::string all = cause + ", so resample the data or learn the policy again" +
                            (pace_.gap ? "" : "; or, " + advice);
    throw each_.front().file == each_.back().file ? UserError(each_[0].file, all) : UserError(all);
  }

  void check_stray(const std::string& advice) const {
    const bool alone = std::ranges::count(each_, stray_->file, &OwnSteps::file) == 1;
    const std::string cause = fmt::format(
        "{} is {}, but that of all the data is {}; probabilities and windows are per frame",
        alone ? "its median step" : "the median step of episode " + csv::shown(stray_->name),
        clock_time(model_, stray_->steps->usual()), clock_time(model_, usual_));
    if (!pace_.gap) throw UserError(stray_->file, cause + ", so resample it; or, " + advice);
    warn_(stray_->file + ": " + cause);
  }

  const Model& model_;
  const Steps& all_;
  std::span<const OwnSteps> each_;
  const Warn& warn_;
  std::string column_;
  double usual_;
  Pace pace_;
  double slowest_ = 0;
  const OwnSteps* stray_ = nullptr;  // the first recording at another pace
};

}  // namespace

double Steps::quantile(double share) const {
  Series values = sample_;
  const auto place =
      values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

double Steps::usual() const {
  // A coarse clock's step is shared among the frames of a stamp, of which the last has no step.
  const auto stamps = static_cast<double>(count_ + 1);
  return median(sample_) * (coarse() ? stamps / (stamps + static_cast<double>(repeats_)) : 1);
}

double Steps::share_between(double low, double high) const {
  const auto within = [&](double step) { return low <= step && step <= high; };
  return static_cast<double>(std::ranges::count_if(sample_, within)) /
         static_cast<double>(sample_.size());
}

std::string clock_time(const Model& model, double time) {
  return fmt::format("{:g} [{}]", time, model.columns[*model.clock].unit.text());
}

std::optional<Pace> find_pace(const Model& model, const Steps& all, std::span<const OwnSteps> each,
                              const Warn& warn) {
  if (!model.is_paced() || all.count() == 0) return model.pace();
  return PaceFinder(model, all, each, warn).find();
}

std::optional<double> median_step(const Model& model, const Table& table) {
  if (!model.clock || table.columns[*model.clock].empty()) return std::nullopt;
  const Series& clock = table.columns[*model.clock];
  Series steps;
  steps.reserve(table.frames());
  for (const Episode& episode : table.episodes) {
    for (size_t t = episode.begin + 1; t < episode.end; ++t) {
      if (const double step = clock[t] - clock[t - 1]; !std::isnan(step)) steps.push_back(step);
    }
  }
  return steps.empty() ? std::nullopt : std::optional(median(std::move(steps)));
}

Model with_step(Model model, const Table& table) {
  if (!model.needs_step) return model;
  // Where no episode has two frames, all lengths come to the same.
  model.program.step = median_step(model, table).value_or(infinity);
  if (model.program.step == 0) {
    throw UserError(*model.needs_step,
                    "the data's median step is 0, so this is no number of frames; give it as one");
  }
  Model counted = compile(model.program);
  counted.columns = std::move(model.columns);
  counted.sources.insert(counted.sources.end(), model.sources.begin(), model.sources.end());
  return counted;
}

}  // namespace pilot
