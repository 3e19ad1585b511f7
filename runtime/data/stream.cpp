#include "runtime/data/stream.hpp"

#include <algorithm>
#include <utility>

#include "runtime/data/csv/source.hpp"
#include "runtime/data/csv/text.hpp"
#include "runtime/data/episodes.hpp"

namespace pilot {
namespace {

class Stream {
 public:
  using Take = std::function<void(const Batch&, bool)>;

  Stream(const Model& model, const LoadOptions& options, std::function<void()> ready, Take take)
      : model_(model),
        options_(options),
        ready_(std::move(ready)),
        take_(std::move(take)),
        planner_(model, options),
        gatherer_(model, planner_, options.warn, false),
        sorter_(model, gatherer_, options.warn) {}

  void run() {
    try {
      open();
      for (csv::Buffer block; !source_.finished();) {
        source_.read_arrived(block, layout_.separator, !plan_.only_measurements);
        read(block.text(), source_.finished());
      }
    } catch (const csv::Fault& fault) {
      throw fault.at(fault.place(name_, line_));
    }
    gatherer_.close();
    gatherer_.finish();
    sorter_.report();
  }

 private:
  void announce() {
    if (ready_) std::exchange(ready_, {})();
  }

  // Whether these first lines are enough: a header that fits and a row, or data that none will fit.
  bool shows_layout(std::string_view head) {
    const std::vector<std::string> wanted = planner_.wanted();
    bool is_table = false;
    try {
      const csv::Layout layout = csv::find_layout(head, wanted);
      csv::Rows rows(head.substr(layout.body_offset), layout);
      rows.keep_empty();
      const bool has_row = rows.next();
      const auto is_wanted = [&](const std::string& header) {
        return std::ranges::binary_search(wanted, csv::header_key(header));
      };
      double number = 0;
      is_table = has_row && (std::ranges::any_of(layout.headers, is_wanted) ||
                             (!rows.is_empty() && csv::read_number(rows.cell(0), number)));
      csv::Planner(model_, options_).plan(name_, layout);
      if (!has_row) announce();
      return has_row;
    } catch (const csv::Fault&) {
      constexpr ptrdiff_t longest_title = 400;
      return is_table || std::ranges::count(head, '\n') > longest_title;
    }
  }

  void open() {
    layout_ = csv::find_layout(
        source_.head([&](std::string_view head) { return shows_layout(head); }), planner_.wanted());
    plan_ = planner_.plan(name_, layout_);
    planner_.finish(false);
    gatherer_.open({name_, name_, plan_});
    source_.skip(layout_.body_offset);
    line_ = layout_.body_line + 1;
  }

  void read(std::string_view text, bool last) {
    csv::Rows rows(text, layout_);
    csv::Frames frames;
    try {
      frames = read_frames(model_, plan_, rows);
    } catch (const csv::Fault& fault) {
      // The rows above a bad one are answered, however they happened to arrive.
      csv::Splitter above(text, layout_.separator);
      while (above.lines_passed() < fault.line && above.next()) {
      }
      const size_t line = line_;
      if (fault.line > 0 && !above.rest().empty())
        read(text.substr(0, text.size() - above.rest().size()), false);
      line_ = line;
      throw;
    }
    gatherer_.add(frames, {.first_line = line_, .progress = 1});
    gatherer_.check_marks(layout_);
    line_ += rows.lines_passed();
    const Batch batch = sorter_.sort_next(gatherer_.take(), last);
    if (batch.table.frames() == 0) return;
    announce();
    take_(batch, sorter_.interleaves());
  }

  const Model& model_;
  const LoadOptions& options_;
  std::function<void()> ready_;
  Take take_;
  const std::string name_ = csv::file_name("-");
  csv::ByteSource source_{"-"};
  csv::Planner planner_;
  Gatherer gatherer_;
  Sorter sorter_;
  csv::Layout layout_;
  csv::Plan plan_;
  size_t line_ = 1;
};

}  // namespace

void stream(const Model& model, const LoadOptions& options, const std::function<void()>& ready,
            const std::function<void(const Batch&, bool interleaved)>& take) {
  Stream(model, options, ready, take).run();
}

}  // namespace pilot
