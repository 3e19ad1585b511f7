// Room for long columns. Filling one through small pages takes longer than most of the work on it.
#pragma once

#include <sys/mman.h>

#include <memory>
#include <vector>

namespace pilot {

template <class Value>
void reserve_column(std::vector<Value>& column, size_t size) {
  column.reserve(size);
#ifdef MADV_HUGEPAGE
  constexpr size_t page = size_t{2} << 20U;
  void* start = column.data();
  size_t bytes = size * sizeof(Value);
  if (std::align(page, page, start, bytes)) madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

template <class Value>
void resize_column(std::vector<Value>& column, size_t size, Value filling = {}) {
  reserve_column(column, size);
  column.resize(size, filling);
}

}  // namespace pilot
