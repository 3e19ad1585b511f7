// One pass over many files: blocks are read in order, parsed in parallel, and merged in order.
#include "runtime/data/csv/scan.hpp"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <exception>
#include <filesystem>

#include "lang/syntax/diagnostic.hpp"
#include "runtime/data/csv/source.hpp"

namespace pilot::csv {
namespace {

struct OpenFile {
  Layout layout;
  Parse parse;
};

struct Block {
  size_t index = 0;  // of its file
  std::shared_ptr<OpenFile> file;
  Buffer buffer;
  size_t lines = 0;
  Position position;
  Merge merge;
  std::exception_ptr failure;
};

class Scan {
 public:
  Scan(std::span<const std::string> files, std::span<const std::string> wanted, const Open& open)
      : files_(files), wanted_(wanted), open_(open) {
    for (const std::string& path : files) {
      std::error_code unknown;
      const auto size = std::filesystem::file_size(path, unknown);
      if (!unknown) all_bytes_ += size;
    }
  }

  void run() {
    // Blocks leave the pipeline in order, so a ring of as many as can be in it is enough.
    std::vector<Block> ring(2 * static_cast<size_t>(tbb::this_task_arena::max_concurrency()) + 2);
    size_t count = 0;
    const auto first = [&](tbb::flow_control& flow) -> Block* {
      if (failed_ || next_file_ == files_.size()) {
        flow.stop();
        return nullptr;
      }
      Block& block = ring[count++ % ring.size()];
      failed_ = !attempt(block, [&] { read(block); });
      return &block;
    };
    const auto second = [](Block* block) {
      if (!block->failure) attempt(*block, [&] { parse(*block); });
      return block;
    };
    using tbb::filter_mode;
    tbb::parallel_pipeline(ring.size(),
                           tbb::make_filter<void, Block*>(filter_mode::serial_in_order, first) &
                               tbb::make_filter<Block*, Block*>(filter_mode::parallel, second) &
                               tbb::make_filter<Block*, void>(filter_mode::serial_in_order,
                                                              [&](Block* b) { merge(*b); }));
  }

 private:
  template <class Step>
  static bool attempt(Block& block, const Step& step) {
    try {
      step();
    } catch (...) {
      block.failure = std::current_exception();
    }
    return !block.failure;
  }

  void read(Block& block) {
    block.index = next_file_;
    block.position.starts_file = !source_;
    block.file = nullptr;
    if (!source_) {
      source_.emplace(files_[next_file_]);
      file_ = std::make_shared<OpenFile>();
      file_->layout = find_layout(source_->head(), wanted_);
      file_->parse = open_(next_file_, file_->layout);
      source_->skip(file_->layout.body_offset);
      bytes_ += file_->layout.body_offset;
    }
    block.file = file_;
    source_->read(block.buffer, file_->layout.separator);
    bytes_ += block.buffer.text().size();
    block.position.progress =
        bytes_ < all_bytes_ ? static_cast<double>(bytes_) / static_cast<double>(all_bytes_) : 1;
    block.position.ends_file = source_->finished();
    if (block.position.ends_file) {
      source_.reset();
      ++next_file_;
    }
  }

  static void parse(Block& block) {
    Rows rows(block.buffer.text(), block.file->layout);
    block.merge = block.file->parse(rows);
    block.lines = rows.lines_passed();
  }

  void merge(Block& block) {
    if (block.position.starts_file) line_ = block.file ? block.file->layout.body_line + 1 : 1;
    block.position.first_line = line_;
    try {
      if (block.failure) std::rethrow_exception(block.failure);
      block.merge(block.position);
    } catch (const Fault& fault) {
      throw fault.at(fault.place(file_name(files_[block.index]), line_));
    }
    block.merge = nullptr;
    line_ += block.lines;
  }

  std::span<const std::string> files_;
  std::span<const std::string> wanted_;
  const Open& open_;
  size_t all_bytes_ = 0;

  // The reading stage's.
  size_t next_file_ = 0;
  std::optional<ByteSource> source_;
  std::shared_ptr<OpenFile> file_;
  size_t bytes_ = 0;
  bool failed_ = false;

  // The merging stage's.
  size_t line_ = 0;
};

}  // namespace

void scan(std::span<const std::string> files, std::span<const std::string> wanted,
          const Open& open) {
  Scan(files, wanted, open).run();
}

}  // namespace pilot::csv
