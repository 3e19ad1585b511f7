// Rows of cells as lines of aligned text.
#pragma once

#include <string>
#include <vector>

namespace pilot::jobs {

using TextRows = std::vector<std::vector<std::string>>;

// The first row is the titles, and the first `names` columns are set left. It starts with an empty
// line, and shows at most 40 rows.
std::string table_text(const TextRows& rows, size_t names = 1);

}  // namespace pilot::jobs
