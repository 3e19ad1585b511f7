// A policy as a C header or a shared library, compared with the engine first if there is data.
#pragma once

#include <optional>

#include "api/jobs/job.hpp"
#include "api/verify/verify.hpp"

namespace pilot::jobs {

struct ExportOptions {
  std::string file;     // its stem prefixes the C names, and `.so` asks for a library
  bool single = false;  // compute in float
};

struct Exported {
  ExportOptions options;
  std::string bytes;
  std::optional<Verification> verified;
};

// Throws UserError if the C disagrees with the engine.
Exported export_c(const Model& policy, const std::optional<Recordings>& verify_on,
                  const ExportOptions& options, const Warn& warn);

Json to_json(const Exported& exported);
std::string to_text(const Exported& exported);
std::string to_text(const Verification& result);
// Such as "double, -O3".
std::string title(const Verification::Build& build);

}  // namespace pilot::jobs
