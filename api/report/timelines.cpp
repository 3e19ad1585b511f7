#include "api/report/timelines.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "api/report/wording.hpp"
#include "synth/analysis/timeline.hpp"

namespace pilot {
namespace {

using Json = nlohmann::ordered_json;

// Users' text reaches the page through textContent and fillText only.
constexpr std::string_view script = R"js(
const data = JSON.parse(document.getElementById('episode-data').textContent);
const [list, find, order, back, next, count] =
  ['list', 'find', 'order', 'back', 'next', 'count'].map(id => document.getElementById(id));
const pageSize = 5, left = 130, width = 950, band = 20, tall = 56;
const level = letter => data.digits.indexOf(letter);
let page = 0;

function draw([name, frames, agreement, tracks, traces]) {
  const figure = document.createElement('figure');
  const caption = figure.appendChild(document.createElement('figcaption'));
  caption.appendChild(document.createElement('b')).textContent = name;
  const steps = tracks[0].length, step = (width - left) / steps;
  caption.append(` ${frames.toLocaleString('en')} frames` +
    (agreement === null ? '' : `, ${agreement} % agreement`) +
    (steps < frames ? `, about ${+(frames / steps).toPrecision(2)} frames a step` : ''));
  const canvas = figure.appendChild(document.createElement('canvas'));
  const height = band * tracks.length + tall * traces.length + 22;
  [canvas.width, canvas.height] = [2 * width, 2 * height];
  const pen = canvas.getContext('2d');
  pen.scale(2, 2);
  const write = (text, x, y, align, colour = '#5c6670') => {
    Object.assign(pen, {font: '11.5px system-ui, sans-serif', textAlign: align, fillStyle: colour});
    pen.fillText(text, x, y);
  };
  const paint = (track, top, size) => {
    for (let from = 0, to = 1; from < steps; from = to++) {
      while (track[to] === track[from]) to++;
      pen.fillStyle = data.colours[level(track[from])] ?? '#e8eaed';
      pen.fillRect(left + from * step, top, (to - from) * step, size);
    }
  };
  let y = 0;
  tracks.forEach((track, i) => {
    paint(track, y, band - 4);
    write(data.tracks[i], left - 8, y + 12, 'right', '#1c2430');
    y += band;
  });
  traces.forEach(([low, high, letters], i) => {
    pen.globalAlpha = 0.1;
    paint(tracks[0], y, tall - 4);
    pen.globalAlpha = 1;
    pen.beginPath();
    const each = letters.length / steps;
    [...letters].forEach((letter, k) => {
      const point = [left + (Math.floor(k / each) + 0.5) * step, y + 48 - level(letter) * 0.7];
      if (letter === '.') return;
      if (k === 0 || letters[k - 1] === '.') pen.moveTo(point[0] - 0.5, point[1]);
      pen.lineTo(...point);
    });
    Object.assign(pen, {strokeStyle: '#1c2430', lineWidth: 1, lineJoin: 'round'});
    pen.stroke();
    write(high, left - 8, y + 10, 'right');
    write(low, left - 8, y + 51, 'right');
    const fits = pen.measureText(data.traces[i]).width < left - 10;
    write(data.traces[i], fits ? left - 8 : 0, y + 30, fits ? 'right' : 'left', '#1c2430');
    y += tall;
  });
  const rough = Math.max(1, frames / 10), power = 10 ** Math.floor(Math.log10(rough));
  const gap = [1, 2, 5, 10].find(k => k * power >= rough) * power;
  for (let frame = 0; frame < 0.98 * frames; frame += gap) {
    const x = left + (frame + 0.5) / frames * (width - left);
    write(frame.toLocaleString('en'), x, y + 12, 'center');
    pen.fillRect(x - 0.5, y - 4, 1, 4);
  }
  write('frame', left - 24, y + 12, 'right');
  return figure;
}

function show() {
  const wanted = find.value.toLowerCase();
  const found = data.episodes.filter(([name]) => name.toLowerCase().includes(wanted));
  if (order.value === 'worst') found.sort((a, b) => (a[2] ?? 101) - (b[2] ?? 101));
  const first = page * pageSize, shown = found.slice(first, first + pageSize);
  list.replaceChildren(...shown.map(draw));
  count.textContent = `${first + Math.min(1, shown.length)} to ${first + shown.length} of ` +
    found.length.toLocaleString('en');
  back.disabled = page === 0;
  next.disabled = first + pageSize >= found.length;
}
back.onclick = () => { page--; show(); };
next.onclick = () => { page++; show(); };
find.oninput = order.onchange = () => { page = 0; show(); };
show();
)js";

constexpr size_t longest_name = 80;

// A letter a step, or two for its least and greatest, on a scale of 64 levels.
Json packed(const std::vector<Timelines::Span>& spans, bool exact) {
  Timelines::Span all;
  for (const auto [low, high] : spans) all = {std::fmin(all.low, low), std::fmax(all.high, high)};
  const auto letter = [&](double value) {
    const double share = (value / 2 - all.low / 2) / (all.high / 2 - all.low / 2);
    return std::isnan(value) ? '.'
                             : base64_digits[std::isnan(share) ? 32 : std::lround(63 * share)];
  };
  std::string letters;
  for (const auto [low, high] : spans) {
    letters += letter(low);
    if (!exact) letters += letter(high);
  }
  const double range = all.high > all.low ? all.high - all.low : infinity;
  return {number_text(all.low, range), number_text(all.high, range), letters};
}

Json packed(const Timelines& source, const Episode& episode, size_t steps) {
  const Timelines::Strip strip = source.strip(episode, steps);
  Json tracks = Json::array();
  Json traces = Json::array();
  for (const std::vector<int8_t>& track : strip.actions) {
    std::string letters;
    for (const int8_t a : track) letters += a == unlabelled ? '.' : base64_digits[a];
    tracks.push_back(letters);
  }
  for (const auto& spans : strip.values) traces.push_back(packed(spans, steps == episode.frames()));
  return {clipped(episode.name, longest_name), episode.frames(),
          strip.agreement ? Json(std::round(1000 * *strip.agreement) / 10) : Json(), tracks,
          traces};
}

// With no `<` in it, nothing can end the element that holds it.
std::string script_data(const Json& json) {
  std::string text;
  for (const char c : json.dump()) text += c == '<' ? std::string("\\u003c") : std::string(1, c);
  return text;
}

// As many as the picture is wide, or as the room allows, but enough to be of use.
size_t most_steps(const Timelines& source, const Table& table, size_t most_bytes) {
  const size_t tracks = source.track_names.size();
  const size_t traces = source.trace_names.size();
  const auto bytes = [&](size_t steps) {
    size_t sum = 0;
    for (const Episode& episode : table.episodes) {
      sum += std::min(episode.name.size(), longest_name) + 24 + 3 * tracks + 28 * traces;
      sum += episode.frames() <= steps ? episode.frames() * (tracks + traces)
                                       : steps * (tracks + 2 * traces);
    }
    return sum;
  };
  size_t steps = 820;
  while (steps > 16 && bytes(steps) > most_bytes) steps = steps * 9 / 10;
  return steps;
}

}  // namespace

Html timelines(const Model& policy, const Table& table, const Explanation& seen,
               size_t most_bytes) {
  const Timelines source(policy, table, seen);
  const size_t steps = most_steps(source, table, most_bytes);
  std::string episodes;
  size_t shown = 0;
  for (; shown < table.episodes.size() && episodes.size() < most_bytes; ++shown) {
    const Episode& episode = table.episodes[shown];
    episodes += (shown > 0 ? "," : "") +
                script_data(packed(source, episode, std::min(steps, episode.frames())));
  }
  Json head{{"digits", base64_digits}, {"tracks", source.track_names}, {"traces", Json::array()}};
  for (const std::string& name : source.trace_names) head["traces"].push_back(clipped(name, 60));
  for (size_t a = 0; a < policy.actions.size(); ++a) head["colours"].push_back(action_colour(a));
  std::string data = script_data(head);
  data.insert(data.size() - 1, R"(,"episodes":[)" + episodes + "]");

  Html section;
  if (shown < table.episodes.size()) {
    section += html("<p>Only the first {} of {} episodes fit on the page.</p>",
                    count_text(double(shown)), count_text(double(table.episodes.size())));
  }
  return section += html(
             R"(<div class="controls"><input id="find" placeholder="Find an episode" aria-label="Find an episode">
<select id="order" aria-label="Order"><option value="data">In the data's order<option value="worst">Least agreement first</select>
<span id="count"></span><button id="back">Previous</button><button id="next">Next</button></div>
<div id="list"><noscript>The timelines need JavaScript.</noscript></div>
<script type="application/json" id="episode-data">{}</script>
<script>{{{}}}</script>)",
             Html{std::move(data)}, Html{std::string(script)});
}

}  // namespace pilot
