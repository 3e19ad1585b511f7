// The laws that `observe A: y ~ ??` may become.
#pragma once

#include "synth/fit/grain.hpp"
#include "synth/observe/means.hpp"
#include "synth/observe/option.hpp"

namespace pilot {

class Families {
 public:
  // As Means. Only a family that can produce all of `whole` is offered.
  Families(Lowering& lowering, size_t output, const Table& whole, const Table& part,
           const Tuning& tuning, std::set<std::string>& taken);

  const Means& means() const { return means_; }
  // The plainest law for such values, with bare holes.
  Option plainest() const;
  // For the frames with these weights. A length leaves out that of naming the family.
  std::vector<Option> options(const Series& weights) const;

 private:
  void add_unbounded(const Series& weights, std::vector<Option>& options) const;
  void add_positive(const Series& weights, std::vector<Option>& options) const;
  void add_angles(const Series& weights, std::vector<Option>& options) const;
  void add_discrete(const Series& weights, std::vector<Option>& options) const;

  Means means_;
  Unit unit_;
  double swing_length_;  // that of reading a new column
  double lowest_ = 0;
  bool positive_ = false;
  bool heaped_zeros_ = false;
  bool counts_ = false;
  Series codes_;  // its values, if they are few and whole
  double resolution_ = 0;
  double zero_width_ = 1;  // what a density would spread the zeros over
};

}  // namespace pilot
