#include "synth/starter/headers.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <utility>

#include "lang/ir/unit.hpp"
#include "lang/syntax/syntax.hpp"
#include "runtime/data/csv/text.hpp"

namespace pilot::starter {
namespace {

using Words = std::vector<std::string>;

bool is_word_character(unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; }

bool among(const std::string& word, std::string_view list) {
  return (" " + std::string(list) + " ").find(" " + word + " ") != std::string::npos;
}

Words words_of(std::string_view text) {
  std::string spaced;
  for (const unsigned char c : text) {
    if (std::isupper(c) != 0 && !spaced.empty() && spaced.back() >= 'a' && spaced.back() <= 'z')
      spaced += ' ';
    spaced += static_cast<char>(c);
  }
  spaced = csv::header_key(spaced);
  std::ranges::replace_if(spaced, [](char c) { return !is_word_character(c); }, ' ');
  std::istringstream stream(spaced);
  Words words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

// The usual ways to write a unit in a header, in lower case.
std::string spelt_out(const std::string& word) {
  static const std::map<std::string, std::string_view> spellings{
      {"m", "m meter meters metre metres"},
      {"cm", "cm"},
      {"mm", "mm"},
      {"km", "km"},
      {"ft", "ft feet"},
      {"s", "s sec secs second seconds"},
      {"ms", "ms msec millis milliseconds"},
      {"us", "us usec micros microseconds"},
      {"ns", "ns nanoseconds"},
      {"min", "minutes"},
      {"h", "hours"},
      {"km/h", "kmh kph kmph km/hr"},
      {"mph", "mph"},
      {"m/s", "mps m/sec"},
      {"m/s^2", "mps2 m/s2"},
      {"deg", "deg degree degrees"},
      {"deg/s", "dps deg/sec"},
      {"rad", "rad radians"},
      {"px", "px pixel pixels"},
      {"Hz", "hz"},
      {"kg", "kg"},
      {"%", "pct percent"}};
  const auto found =
      std::ranges::find_if(spellings, [&](const auto& entry) { return among(word, entry.second); });
  return found == spellings.end() ? "" : found->first;
}

// Takes a unit in brackets off the end of the text.
void take_bracketed_unit(std::string_view& text, Header& header) {
  const size_t open = text.ends_with(']') ? text.rfind('[') : text.find('(');
  if (open == std::string_view::npos || !(text.ends_with(']') || text.ends_with(')'))) return;
  const std::string written(text.substr(open + 1, text.size() - open - 2));
  const auto unit = Unit::try_parse(written);
  // Temperatures with a zero of their own convert to nothing else, so each is a dimension.
  const bool celsius = among(written, "C °C ºC ℃ degC");
  if (celsius || among(written, "F °F ºF ℉ degF")) {
    header.unit = header.new_unit = celsius ? "degC" : "degF";
  } else if (const std::string first = written.substr(0, written.find('/'));
             among(first, "bpm rpm ppm ppb dB psi bar mbar mmHg L l mL ml kWh Wh") &&
             Unit::try_parse("m" + written.substr(first.size()))) {
    header.unit = written;
    header.new_unit = first;
  } else if (unit && !unit->text().empty()) {
    header.unit = unit->text();
  } else {
    // As in `[DACS px]`.
    header.unit =
        spelt_out(csv::caseless(written.substr(written.ends_with(" px") ? written.size() - 2 : 0)));
  }
  if (!header.unit.empty()) text = text.substr(0, open);
}

// `speed_m_s` and `yaw_deg_per_s` end in a quotient, not in seconds.
std::string take_suffixed_unit(Words& words) {
  std::string unit = words.size() > 1 ? spelt_out(words.back()) : "";
  if (unit.empty()) return unit;
  words.pop_back();
  const bool per = words.size() > 1 && words.back() == "per";
  if (per) words.pop_back();
  const std::string above = words.size() > 1 ? spelt_out(words.back()) : "";
  if (above.empty()) return per ? "" : unit;
  words.pop_back();
  return above + "/" + unit;
}

Header::Job job_of(const Header& header) {
  using Job = Header::Job;
  // One of the first list, and otherwise only words of the second.
  const auto is = [&](const std::string& heads, const std::string& others) {
    return header.has(heads) && std::ranges::all_of(header.words, [&](const auto& word) {
             return among(word, heads) || among(word, others);
           });
  };
  const std::string tag =
      "id uid uuid guid identifier no nr num number idx index name code label local ";
  const std::string subject =
      "subject subj participant driver animal individual person user patient pid ";
  const std::string episode =
      "episode ep trial run session block series trip drive lap track trajectory traj sequence "
      "recording rollout demo demonstration clip file take ";
  if (header.has("timestamp stamp") ||
      is("t ts time datetime date clock seconds millis zeit",
         episode +
             "sim simulation unix epoch elapsed utc gps ros local system device global rel abs"))
    return Job::Clock;
  if (is(subject, tag) || is("id", "agent vehicle robot")) return Job::Subject;
  if (is(episode, tag + subject)) return Job::Episode;
  if (header.has("frame row sample step timestep tick seq line unnamed idx index i counter"))
    return Job::Counter;
  if (header.is_rating ||
      is("action state class behaviour behavior activity maneuver manoeuvre", ""))
    return Job::Label;
  if (header.has("acc accel acceleration accelerator steer steering throttle brake pedal torque "
                 "thrust cmd command control output response rt") &&
      !header.has("max min limit lead"))
    return Job::Control;
  return Job::Unknown;
}

}  // namespace

std::string snake_case(std::string_view text) {
  std::string name;
  for (const std::string& word : words_of(text)) name += (name.empty() ? "" : "_") + word;
  return name;
}

bool Header::has(std::string_view list) const {
  return std::ranges::any_of(words, [&](const std::string& word) { return among(word, list); });
}

Header read_header(std::string_view text) {
  Header header;
  take_bracketed_unit(text, header);
  const bool usable =
      std::ranges::all_of(text, [](char c) { return c == '_' || is_word_character(c); });
  header.name = usable ? std::string(text) : snake_case(text);
  Words words = words_of(text);
  const bool bracketed = !header.unit.empty();
  if (!bracketed) header.unit = take_suffixed_unit(words);
  if (words.size() == 1 && among(words[0], "sec secs seconds ms millis micros"))
    header.time_unit = spelt_out(words[0]);
  for (std::string& word : words) {
    if (word.erase(word.find_last_not_of("0123456789") + 1); !word.empty())
      header.words.push_back(word);
  }
  header.is_id = header.has("id uid uuid guid identifier");
  header.is_timely =
      header.has("t ts time clock elapsed sec secs nanosec") || !header.time_unit.empty();
  header.is_rating = header.has("label labels annotation annotator rater coder");
  header.job = job_of(header);
  // An `s` may also be a distance along the road, the south or a sensor.
  if (!bracketed && header.unit == "s" && csv::caseless(text).ends_with("_s") &&
      !header.is_timely && !header.has("timestamp duration delay latency headway ttc age"))
    header.time_unit = std::exchange(header.unit, {});
  return header;
}

std::string unique_name(std::string name, std::string_view stem, std::set<std::string>& taken) {
  constexpr size_t longest = 60;
  name.resize(std::min(name.size(), longest));
  if (name.empty()) name = stem;
  if (std::isdigit(name[0]) != 0) name = std::string(stem) + "_" + name;
  if (is_reserved(name)) name += '_';
  std::string unique = name;
  for (size_t count = 2; !taken.insert(unique).second; ++count)
    unique = name + "_" + std::to_string(count);
  return unique;
}

}  // namespace pilot::starter
