#include "api/report/timelines.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "api/report/heat_map.hpp"
#include "api/report/packing.hpp"
#include "api/report/sections.hpp"
#include "api/report/wording.hpp"
#include "runtime/eval/parallel.hpp"
#include "synth/analysis/timeline.hpp"

namespace pilot {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t most_frames = 3'000'000;  // for the browser's memory and time
constexpr size_t most_outputs = 8;
constexpr size_t most_traces = 40;
constexpr size_t traces_at_first = 8;
constexpr size_t most_thresholds = 12;  // of a trace
constexpr size_t rollouts = 8;
constexpr double point_steps = 400;  // along the canvas

Json as_json(const Packed& packed) {
  return {{"power", packed.power}, {"stride", packed.stride}, {"data", packed.data}};
}

template <class Value>
Json packed_first(const std::vector<Value>& values, size_t frames) {
  return as_json(
      packed_whole(Series(values.begin(), values.begin() + static_cast<ptrdiff_t>(frames))));
}

// Of the first frames: all but the values.
Json actions_json(const Study& study, const std::vector<Lane>& lanes, size_t frames) {
  Json episodes = Json::array();
  for (const Episode& episode : study.table.episodes) {
    if (episode.begin >= frames) break;
    episodes.push_back({legible(episode.name), std::min(episode.end, frames) - episode.begin,
                        legible(episode.group)});
  }
  Json object{{"episodes", packed_bytes(episodes.dump())}, {"rules", Json::array()}};
  for (const Lane& lane : lanes) {
    object["lanes"].push_back({{"name", lane.name},
                               {"actions", packed_first(lane.actions, frames)},
                               {"rules", packed_first(lane.rules, frames)}});
  }
  for (size_t a = 0; a < study.policy.actions.size(); ++a) {
    object["actions"].push_back(
        {{"name", legible(study.policy.actions[a].name)}, {"colour", action_colour(a)}});
  }
  if (const std::vector<bool>& filled = study.table.filled; !filled.empty())
    object["filled"] = packed_first(filled, frames);
  for (const RuleUse& use : study.seen.rules)
    object["rules"].push_back(line_number(study.policy, use.line));
  return object;
}

// The recorded point on one frame in `stride`, and `draws` of the rollouts' points for each.
Json points_json(const Study& study, size_t frames, size_t most_bytes) {
  const Model& policy = study.policy;
  const std::vector<Series> recorded = recorded_outputs(policy, study.table);
  const Scene scene = scene_of(policy, study.table, recorded, study.sources.backdrop);
  const size_t most_points = std::max<size_t>(most_bytes / 5, 2);  // as noise would need
  const size_t stride = (2 * frames - 1) / most_points + 1;
  const size_t kept = (frames - 1) / stride + 1;
  const size_t each = std::clamp<size_t>(most_points / kept, 2, rollouts + 1) - 1;
  std::array<Series, 4> series{Series(kept), Series(kept), Series(kept * each, missing_value),
                               Series(kept * each, missing_value)};
  const auto put = [&](size_t pair, size_t at, Point point) {
    point = scene.canvas.clamp(point) - scene.canvas.low();
    series[pair][at] = std::round(point_steps * point.x / scene.canvas.width);
    series[pair + 1][at] = std::round(point_steps * point.y / scene.canvas.height);
  };
  for (size_t i = 0; i < kept; ++i)
    put(0, i, {recorded[scene.point.x][i * stride], recorded[scene.point.y][i * stride]});
  const Simulator simulator(policy, study.table, 0);
  std::vector<Stretch> stretches = stretches_of(study.table, 1);
  std::erase_if(stretches, [&](Stretch stretch) { return stretch.begin >= frames; });
  parallel_for(stretches.size(), [&](size_t s) {
    const Stretch stretch{stretches[s].begin, std::min(stretches[s].end, frames)};
    simulator.run(stretch, 0, rollouts, [&](const Draws& draws) {
      const size_t i = draws.frame / stride;
      for (size_t k = 0; k < draws.actions.size() && draws.frame % stride == 0; ++k) {
        // The rollouts take turns.
        if (const size_t slot = (draws.first_rollout + k + i) % rollouts; slot < each)
          put(2, i * each + slot,
              {draws.outputs[scene.point.x][k], draws.outputs[scene.point.y][k]});
      }
    });
  });
  const auto side = [&](size_t drawn, double low, double high) {
    const Output& output = policy.outputs[drawn_outputs(policy)[drawn]];
    return Json{
        {"title", legible(titled(output.name, output.unit.text()))}, {"low", low}, {"high", high}};
  };
  Json object{{"x", side(scene.point.x, scene.canvas.low().x, scene.canvas.high().x)},
              {"y", side(scene.point.y, scene.canvas.low().y, scene.canvas.high().y)},
              {"downwards", scene.screen.has_value()},
              {"steps", point_steps},
              {"stride", stride},
              {"draws", each},
              {"rollouts", rollouts}};
  for (const Series& values : series) object["series"].push_back(as_json(packed_whole(values)));
  for (int i = 1; i <= 10; ++i)
    object["shades"].push_back({heat_colour(i / 10.0), heat_opacity(i / 10.0)});
  return object;
}

struct Channel {
  Json head;
  std::function<Series()> values;
  size_t size = 0;  // if it were packed whole
  Packed packed;
};

Channel channel_of(const Study& study, const Trace& trace) {
  Json head{{"name", legible(trace.measure.text)},
            {"unit", legible(trace.unit)},
            {"thresholds", Json::array()},
            {"texts", Json::array()}};
  for (const auto [value, rule] : trace.thresholds) {
    if (head["thresholds"].size() < most_thresholds) head["thresholds"].push_back({value, rule});
  }
  for (const std::string& text : trace.texts) head["texts"].push_back(legible(text));
  return {head, [&study, measure = trace.measure] {
            return measure.values(study.quantities->model, study.seen.view(study.table));
          }};
}

std::vector<Channel> channels_of(const Study& study, const Lane& lane, size_t& left_out) {
  const Model& policy = study.policy;
  std::vector<Channel> channels;
  if (!policy.rules.empty()) {
    channels.push_back(channel_of(study, {.measure = {"chance of a switch"}, .unit = "%"}));
    channels.back().head.update({{"shown", true}, {"bounded", true}});
    channels.back().values = [&] {
      Series chances = switch_chances(study.policy, study.table, study.seen, lane);
      for (double& chance : chances) chance = std::round(1e6 * chance) / 1e4;
      return chances;
    };
  }
  size_t outputs = 0;
  size_t quantities = 0;
  for (const Trace& trace : traces_of(*study.quantities, study.seen)) {
    const bool output = trace.kind == Trace::Kind::Output;
    if (channels.size() == most_traces || (output && ++outputs > most_outputs)) {
      ++left_out;
      continue;
    }
    channels.push_back(channel_of(study, trace));
    channels.back().head["shown"] =
        output ? outputs <= 2 || !trace.thresholds.empty()
               : trace.kind == Trace::Kind::Quantity && ++quantities <= traces_at_first;
  }
  if (policy.clock) {
    channels.push_back(channel_of(
        study, {.measure = {"time"}, .unit = policy.columns[*policy.clock].unit.text()}));
    channels.back().head["clock"] = true;
    channels.back().values = [&] {
      Series times = study.table.columns[*study.policy.clock];
      for (const Episode& episode : study.table.episodes) {
        for (size_t t = episode.end; t-- > episode.begin;) times[t] -= times[episode.begin];
      }
      return times;
    };
  }
  return channels;
}

// Those that take least stay whole, and the others share what is left alike.
void pack(std::vector<Channel>& channels, const std::vector<Lane>& lanes, size_t frames,
          size_t room) {
  std::vector<size_t> switches;
  for (size_t t = 1; t < frames; ++t) {
    const auto turns = [&](const Lane& lane) { return lane.actions[t] != lane.actions[t - 1]; };
    if (std::ranges::any_of(lanes, turns)) switches.push_back(t);
  }
  const auto values_of = [&](const Channel& channel) {
    Series values = channel.values();
    values.resize(frames);
    return values;
  };
  parallel_for(channels.size(),
               [&](size_t i) { channels[i].size = likely_size(values_of(channels[i])); });
  std::vector<Channel*> waiting;
  for (Channel& channel : channels) {
    waiting.push_back(&channel);
    room -= std::min(room, channel.head.dump().size() + 60);
  }
  std::ranges::stable_sort(waiting, {}, &Channel::size);
  for (std::span rest = waiting; !rest.empty();) {
    const size_t share = room / rest.size();
    const auto small = static_cast<size_t>(std::ranges::count_if(
        rest, [&](const Channel* channel) { return channel->size <= share; }));
    const std::span batch = rest.first(small > 0 ? small : rest.size());
    parallel_for(batch.size(), [&](size_t i) {
      batch[i]->packed = packed_within(values_of(*batch[i]), switches, share);
    });
    for (const Channel* channel : batch) room -= std::min(room, channel->packed.data.size());
    rest = rest.subspan(batch.size());
  }
}

// With no `<` in it, nothing can end the element that holds it.
Html script_data(const Json& json) {
  Html text;
  for (const char c : json.dump()) c == '<' ? text.markup += "\\u003c" : text.markup += c;
  return text;
}

}  // namespace

Timelines packed_timelines(const Study& study, size_t most_bytes) {
  const Table& table = study.table;
  const std::vector<Lane> lanes = lanes_of(study.policy, table, study.seen);
  size_t frames = std::min(table.frames(), most_frames);
  Json data = actions_json(study, lanes, frames);
  while (frames > 1 && data.dump().size() > most_bytes * 2 / 3)
    data = actions_json(study, lanes, frames = frames * 2 / 3);
  const auto room = [&] { return most_bytes - std::min(most_bytes, data.dump().size()); };
  if (has_point(study.policy) && !study.no_rollouts)
    data["points"] = points_json(study, frames, room() / 3);

  size_t left_out = 0;
  std::vector<Channel> channels = channels_of(study, lanes[0], left_out);
  pack(channels, lanes, frames, room());
  data["traces"] = Json::array();
  size_t thinned = 0;
  size_t stride = 1;
  for (Channel& channel : channels) {
    channel.head["series"] = as_json(channel.packed);
    data["traces"].push_back(std::move(channel.head));
    thinned += channel.packed.stride > 1 ? 1 : 0;
    stride = std::max(stride, channel.packed.stride);
  }

  Html notes;
  const auto say = [&](const Html& words) {
    notes += html(R"(<p class="left-out">{}</p>)", words);
  };
  if (frames < table.frames()) {
    say(html("Only the first {} of {} frames fit on the page. They end in episode {} of {}.",
             count_text(double(frames)), count_text(double(table.frames())),
             count_text(double(&table.episode_of(frames - 1) - table.episodes.data() + 1)),
             count_text(double(table.episodes.size()))));
  }
  if (thinned > 0) {
    say(
        html("To fit the page, frames are left out of {} of the traces, which keep the least and "
             "greatest value of every {} frames or fewer. No action is left out. "
             "<code>pilot explain --frame</code> gives any frame's values.",
             thinned, count_text(double(stride))));
  }
  if (left_out > 0)
    say(html("The page has no room for {}.", counted(double(left_out), "more trace")));
  return {script_data(data), notes};
}

}  // namespace pilot
