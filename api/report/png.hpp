// A figure as a bitmap.
#pragma once

#include "api/report/drawing.hpp"

namespace pilot {

// The bytes of a PNG file, at twice the figure's size. librsvg draws it, as the program
// rsvg-convert: linking it would double the time that every command takes to start.
std::string png_of(const Figure& figure);

}  // namespace pilot
