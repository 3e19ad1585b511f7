// A figure as a bitmap.
#pragma once

#include "api/report/drawing.hpp"

namespace pilot {

// The bytes of a PNG file, at twice the figure's size. librsvg draws it, as the program
// rsvg-convert: linking it would double the time that every command takes to start.
std::string png_of(const Figure& figure);

// What a file of this name holds: SVG if the name ends so, and otherwise PNG.
std::string picture_file(const std::string& path, const Figure& figure);

}  // namespace pilot
