#include "lang/check/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "lang/syntax/limits.hpp"

namespace pilot {
namespace {

namespace fs = std::filesystem;

const std::map<std::string, std::string_view>& modules() {
  static const std::map<std::string, std::string_view> all{
#include "stdlib_modules.inc"
  };
  return all;
}

bool rename_calls(Expr& expr, const std::map<std::string, std::string>& renamed) {
  bool changed = expr.kind == Expr::Kind::Call && renamed.contains(expr.text);
  if (changed) expr.text = renamed.at(expr.text);
  for (Expr& arg : expr.args) changed = rename_calls(arg, renamed) || changed;
  return changed;
}

class Linker {
 public:
  explicit Linker(const Program& program) {
    linked_.program.source = program.source;
    linked_.program.step = program.step;
    linked_.sources.push_back(program.source);
    for (const Statement& statement : program.statements) {
      if (statement.keyword == Keyword::Fn) own_functions_.insert(statement.head.name.text);
    }
    open_files_.push_back(identity(program.source->path));
    for (const Statement& statement : program.statements) take(statement, true);
  }

  Linked result() && { return std::move(linked_); }

 private:
  static fs::path identity(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  }

  size_t next_origin() const { return linked_.sources.size() * (limits::source_bytes + 1); }

  Program keep(Program program) {
    linked_.sources.push_back(program.source);
    return program;
  }

  void take(const Statement& statement, bool own) {
    if (statement.keyword == Keyword::Use && statement.head.column) {
      use_file(*statement.head.column);
      return;
    }
    if (statement.keyword == Keyword::Input || statement.keyword == Keyword::Output) {
      columns_.insert(statement.head.name.text);
    }
    auto& statements = linked_.program.statements;
    linked_.entries.push_back({statement, own ? std::optional(statements.size()) : std::nullopt});
    if (own) statements.push_back(statement);
    if (statement.keyword == Keyword::Use) use_module(statement.head.name);
  }

  void use_module(const Word& name) {
    const auto module = modules().find(name.text);
    if (module == modules().end()) {
      std::vector<std::string> known;
      for (const auto& entry : modules()) known.push_back(entry.first);
      throw UserError(name.span, fmt::format("the standard library has no module `{}`{}", name.text,
                                             suggestion(name.text, known)));
    }
    if (!used_modules_.insert(name.text).second) return;
    const Program text =
        keep(parse(std::string(module->second), "<" + name.text + ">", next_origin()));
    for (const Statement& statement : text.statements) take(statement, false);
  }

  void use_file(const Word& name) {
    const fs::path path = fs::path(name.span.source->path).parent_path() / name.text;
    const fs::path file = identity(path);
    if (std::ranges::count(open_files_, file) > 0) {
      throw UserError(name.span, "this `use` goes round in a cycle");
    }
    if (!used_files_.insert(file).second) return;
    if (used_files_.size() > limits::used_files) {
      throw UserError(name.span,
                      fmt::format("over the limit of {} used files", limits::used_files));
    }
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
      throw UserError(name.span, fmt::format("there is no file {}", path.string()));
    }
    open_files_.push_back(file);
    std::vector<Statement> comments;
    for (const Statement& statement : keep(parse_file(path.string(), next_origin())).statements) {
      if (statement.keyword == Keyword::None && !statement.comment.empty()) {
        comments.push_back(statement);
        continue;
      }
      if (travels(statement)) {
        for (const Statement& comment : comments) take(comment, true);
        take(unshadowed(statement), true);
      }
      comments.clear();
    }
    open_files_.pop_back();
  }

  // A file gives its `fn` and `let`, and what those need that the program has not declared.
  bool travels(const Statement& statement) const {
    switch (statement.keyword) {
      case Keyword::Fn:
      case Keyword::Let:
      case Keyword::Unit:
      case Keyword::Use:
      case Keyword::Objects:
      case Keyword::Member: return true;
      case Keyword::Input: return !columns_.contains(statement.head.name.text);
      default: return false;
    }
  }

  // A function that the program defines too stays, for the file's own use, under another name.
  Statement unshadowed(Statement statement) {
    bool changed = false;
    each_expr(statement, [&](Expr& expr) { changed = rename_calls(expr, renamed_) || changed; });
    std::string& name = statement.head.name.text;
    if (statement.keyword == Keyword::Fn && own_functions_.contains(name)) {
      std::string& fresh = renamed_[name];
      while (own_functions_.contains(name)) name += '_';
      fresh = name;
      changed = true;
    }
    if (!changed) return statement;
    statement.inner_comments.clear();
    const std::string padding(statement.span.line() - 1, '\n');
    return keep(parse(padding + print(statement), statement.span.source->path, next_origin()))
        .statements.back();
  }

  Linked linked_;
  std::set<std::string> own_functions_;
  std::set<std::string> columns_;
  std::set<std::string> used_modules_;
  std::set<fs::path> used_files_;
  std::vector<fs::path> open_files_;
  std::map<std::string, std::string> renamed_;
};

}  // namespace

Linked link(const Program& program) { return Linker(program).result(); }

}  // namespace pilot
