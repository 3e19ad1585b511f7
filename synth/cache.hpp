// Keeps what was used last, up to a size. What it holds never changes a result.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "runtime/eval/parallel.hpp"

namespace pilot {

// Safe to share between threads. A Value has size() and a value_type.
template <class Key, class Value>
class Cache {
 public:
  explicit Cache(size_t megabytes) : room_(megabytes << 20U) {}

  template <class Compute>
  std::shared_ptr<const Value> get(Key key, Compute compute) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Entry>& place = entries_[key];
    if (!place) place = std::make_shared<Entry>();
    const std::shared_ptr<Entry> entry = place;
    entry->used = ++clock_;
    lock.unlock();
    parallel_once(entry->once, [&] {
      entry->value = compute();
      const std::lock_guard guard(mutex_);
      bytes_ += entry->bytes = 1 + entry->value.size() * sizeof(typename Value::value_type);
      make_room();
    });
    return {entry, &entry->value};
  }

  // While no other thread is at work.
  void clear() {
    entries_.clear();
    bytes_ = 0;
  }

 private:
  struct Entry {
    std::once_flag once;
    Value value;
    size_t bytes = 0;  // 0 while it is being computed
    size_t used = 0;
  };

  void make_room() {
    while (bytes_ > room_) {
      const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& entry) {
        return entry.second->bytes == 0 ? SIZE_MAX : entry.second->used;
      });
      bytes_ -= oldest->second->bytes;
      entries_.erase(oldest);
    }
  }

  size_t room_;
  size_t bytes_ = 0;
  size_t clock_ = 0;
  std::mutex mutex_;
  std::unordered_map<Key, std::shared_ptr<Entry>> entries_;
};

}  // namespace pilot
