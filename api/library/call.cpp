// From a caller's recordings to sheets.
#include <unordered_map>

#include "api/jobs/uses.hpp"
#include "api/library/inside.hpp"

namespace pilot::inline v1 {
namespace {

void encode(const std::vector<std::string>& texts, SheetColumn& column,
            std::vector<int32_t>& codes) {
  std::unordered_map<std::string_view, int32_t> known;
  codes.reserve(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    if (row > 0 && texts[row] == texts[row - 1]) {
      codes.push_back(codes.back());
      continue;
    }
    const auto [entry, fresh] = known.try_emplace(texts[row], static_cast<int32_t>(known.size()));
    if (fresh) column.levels.push_back(texts[row]);
    codes.push_back(entry->second);
  }
  column.kind = SheetColumn::Kind::Texts;
  column.codes = codes;
}

}  // namespace

Call::Call(const Data& data, const Model* model) { take(data, model); }

Call::Call(const std::optional<Data>& data, const Model* model) {
  if (data) take(*data, model);
}

void Call::take(const Data& data, const Model* model) {
  if (const auto* files = std::get_if<Files>(&data)) {
    recordings = files->paths;
    label = files->label;
    return;
  }
  std::vector<Sheet> sheets;
  for (const Recording& recording : std::get<std::vector<Recording>>(data)) {
    Sheet& sheet = sheets.emplace_back(
        Sheet{.name = "recording " + std::to_string(sheets.size()), .bare = true});
    for (const auto& [header, numbers] : recording.numbers)
      sheet.columns.push_back({.header = header, .numbers = numbers});
    std::vector<std::string> headers;
    for (const auto& entry : recording.texts) headers.push_back(entry.first);
    const auto used =
        model == nullptr ? std::map<size_t, jobs::Use>() : jobs::uses(*model, headers, "");
    for (size_t i = 0; i < headers.size(); ++i) {
      const std::vector<std::string>& texts = recording.texts.at(headers[i]);
      SheetColumn& column =
          sheet.columns.emplace_back(jobs::unread_column(headers[i], texts.size()));
      if (model == nullptr || used.contains(i)) encode(texts, column, codes_.emplace_back());
    }
    if (const std::vector<int>& labels = recording.labels; !labels.empty())
      sheet.columns.push_back(
          {.header = Sheet::bare_labels, .numbers = {labels.data(), labels.size(), sizeof(int)}});
    if (sheet.columns.empty() ||
        std::ranges::max(sheet.columns, {}, &SheetColumn::rows).rows() == 0)
      throw UserError(sheet.name, "it has no frames");
  }
  recordings = std::move(sheets);
}

}  // namespace pilot::inline v1
