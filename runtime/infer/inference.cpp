#include "runtime/infer/inference.hpp"

#include <map>

namespace pilot {
namespace {

// A rule that does not read `dwell` is a constant, or a column that is added to `columns`.
Transitions transitions_of(const Model& model, const Replay& replay, size_t least_oldest,
                           std::vector<const double*>& columns) {
  for (const Track& column : replay.aged_columns) columns.push_back(column.data());
  Formula chances = replay.aged;
  std::map<const double*, size_t> places;
  for (size_t i = 0; i < chances.roots.size(); ++i) {
    if (replay.reads_dwell[i / 2]) continue;
    const Track& track = (i % 2 == 0 ? replay.fires : replay.passes)[i / 2];
    if (track.is_constant()) {
      chances.roots[i] = chances.graph.constant(track[0]);
      continue;
    }
    const auto [place, fresh] = places.try_emplace(track.data(), columns.size());
    if (fresh) columns.push_back(track.data());
    chances.roots[i] = chances.graph.leaf(Op::Column, place->second);
  }
  return {model, chances, columns.size(), {}, replay.first, least_oldest};
}

}  // namespace

Inference::Inference(const Model& model, const Table& table, const Replay& replay, Given given,
                     size_t least_oldest)
    : table_(table), transitions_(transitions_of(model, replay, least_oldest, columns_)) {
  if (given != Given::Nothing) evidence_ = replay.evidence;
  if (given == Given::OutputsAndLabels) labels_ = table.labels;
}

Trellis<Wide>::Emit Inference::emit() const {
  if (evidence_.empty()) return {};
  return [this](size_t frame, Wide* emission) {
    for (const Series& evidence : evidence_) *emission++ = Wide::exp(evidence[frame]);
  };
}

void Inference::each_piece(const std::function<void(size_t, Lattice&)>& body) const {
  const auto pieces = pieces_of(table_.episodes);
  parallel_for(pieces.size(), [&](size_t piece) {
    Lattice own = lattice(pieces[piece]);
    body(piece, own);
  });
}

}  // namespace pilot
