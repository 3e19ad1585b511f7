#include "api/report/png.hpp"

#include "api/system/process.hpp"
#include "lang/syntax/diagnostic.hpp"
#include "lang/syntax/files.hpp"
#include "runtime/data/csv/text.hpp"

namespace pilot {

std::string png_of(const Figure& figure) {
  constexpr size_t most_bytes = size_t{1} << 30U;
  const TemporaryFolder folder;
  const std::string svg = folder.file("figure.svg");
  const std::string png = folder.file("figure.png");
  const std::string log = folder.file("log");
  write_file(svg, figure.svg.markup);
  if (!run_program({"rsvg-convert", "--unlimited", "--zoom=2", "--output", png, svg}, log,
                   "librsvg's", "install it (on Debian, librsvg2-bin), or name a .svg file"))
    throw UserError("rsvg-convert failed; a .svg file needs none\n" + read_file(log, most_bytes));
  return read_file(png, most_bytes);
}

std::string picture_file(const std::string& path, const Figure& figure) {
  return csv::caseless(path).ends_with(".svg") ? figure.svg.markup : png_of(figure);
}

}  // namespace pilot
