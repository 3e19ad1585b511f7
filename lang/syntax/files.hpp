// Reading and writing whole files. Failures are UserErrors that name the path and the cause.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pilot {

// Refuses a file of more than `most_bytes`.
std::string read_file(const std::string& path, size_t most_bytes);

// A device or a pipe cannot be replaced, only written to. Nor may a file that the shell has opened.
bool is_stream(const std::string& path);

// Writes whole or not at all: an existing file is replaced only by a complete new one.
// The path `-` is standard output.
void write_file(const std::string& path, std::string_view bytes);

// Fails now if write_file would later, or if the path is one of the run's inputs.
void check_output(const std::string& path, std::span<const std::string> inputs);

}  // namespace pilot
