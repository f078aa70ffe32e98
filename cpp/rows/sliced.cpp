#include "rows/sliced.hpp"

#include <stdexcept>
#include <utility>

namespace fastsindy {
namespace {

class SliceReader final : public RowReader {
 public:
  SliceReader(std::unique_ptr<RowReader> source, Index offset)
      : source_(std::move(source)), offset_(offset) {}

  std::span<double* const> read(Index first, Index count) override {
    return source_->read(offset_ + first, count);
  }

 private:
  std::unique_ptr<RowReader> source_;
  Index offset_;
};

class SlicedRows final : public Rows {
 public:
  SlicedRows(const Rows& source, Index first, Index stop) : source_(source), first_(first), stop_(stop) {}

  Index count() const override { return stop_ - first_; }
  Index terms() const override { return source_.terms(); }
  Index targets() const override { return source_.targets(); }
  std::unique_ptr<RowReader> reader(Index capacity) const override {
    return std::make_unique<SliceReader>(source_.reader(capacity), first_);
  }
  double operations_per_row() const override { return source_.operations_per_row(); }

 private:
  const Rows& source_;
  Index first_;
  Index stop_;
};

}  // namespace

std::unique_ptr<Rows> slice_rows(const Rows& source, Index first, Index stop) {
  if (first < 0 || stop < first || stop > source.count())
    throw std::invalid_argument("expected a range of the rows");
  return std::make_unique<SlicedRows>(source, first, stop);
}

}  // namespace fastsindy
