// Standard input as batches of frames, each as soon as its rows have arrived.
#pragma once

#include <functional>

#include "runtime/data/arrange.hpp"
#include "runtime/data/load.hpp"

namespace pilot {

// `ready` is called once, when the header is known to fit, and then `take` with each batch. It is
// also told whether the episodes so far take turns. Throws UserError, as load() does.
void stream(const Model& model, const LoadOptions& options, const std::function<void()>& ready,
            const std::function<void(const Batch&, bool interleaved)>& take);

}  // namespace pilot
