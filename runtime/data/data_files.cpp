// From the files and folders that a user names to a list of files.
#include <algorithm>
#include <filesystem>
#include <set>

#include "runtime/data/csv/text.hpp"
#include "runtime/data/load.hpp"

namespace pilot {
namespace {

namespace fs = std::filesystem;

// Numbers in names compare by value, whatever zeros lead them.
std::string natural_key(const std::string& path) {
  constexpr const char* digits = "0123456789";
  std::string key;
  for (size_t at = 0; at < path.size();) {
    const size_t end = std::min(path.find_first_not_of(digits, at), path.size());
    if (end == at) {
      key += path[at++];
      continue;
    }
    while (at + 1 < end && path[at] == '0') ++at;
    key += {'0', static_cast<char>(end - at)};
    key.append(path, at, end - at);
    at = end;
  }
  return key;
}

// Hidden entries hold backups and resource forks, and `~$` starts a spreadsheet's lock file.
void add_folder(const fs::path& folder, std::set<fs::path>& visited,
                std::vector<std::string>& files) {
  if (!visited.insert(fs::canonical(folder)).second) return;
  std::set<std::pair<std::string, fs::path>> entries;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const std::string name = path.filename().string();
    if (!name.starts_with('.') && !name.starts_with("~$")) entries.emplace(natural_key(name), path);
  }
  for (const auto& [key, path] : entries) {
    const std::string extension = csv::caseless(path.extension().string());
    if (std::error_code unknown; fs::is_directory(path, unknown)) {
      add_folder(path, visited, files);
    } else if (extension == ".csv" || extension == ".tsv") {
      files.push_back(path.string());
    }
  }
}

}  // namespace

std::vector<std::string> data_files(std::span<const std::string> paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (std::error_code unknown; path == "-" || !fs::is_directory(path, unknown)) {
      files.push_back(path);
      continue;
    }
    const size_t before = files.size();
    try {
      std::set<fs::path> visited;
      add_folder(path, visited, files);
    } catch (const fs::filesystem_error& error) {
      throw UserError(error.path1().string(), "cannot read it: " + error.code().message());
    }
    if (files.size() == before) {
      throw UserError(path, "the folder holds no .csv or .tsv file; name other files one by one");
    }
  }
  return files;
}

}  // namespace pilot
