// The bitmaps inside figures, as data URLs: a density, and the user's picture of the scene.
#pragma once

#include <span>
#include <string>

#include "api/report/html.hpp"

namespace pilot {

// Clear at 0, through yellow and red, to purple at 1.
std::string heat_colour(double level);
double heat_opacity(double level);

// The levels go row by row from the top left.
Html heat_image(std::span<const double> levels, size_t columns);

struct Backdrop {
  double width = 0;  // in the file's own pixels
  double height = 0;
  Html image;  // scaled down to at most half a megabyte
};

// From a PNG or JPEG file. Throws UserError.
Backdrop read_backdrop(const std::string& path);

}  // namespace pilot
