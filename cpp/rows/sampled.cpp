#include "rows/sampled.hpp"

#include <algorithm>
#include <vector>

#include "support/block.hpp"

namespace fastsindy {
namespace {

class SampleReader final : public RowReader {
 public:
  SampleReader(const Rows& source, Index spacing, Index capacity)
      : source_(source.reader(kSampledRunRows)),
        spacing_(spacing),
        block_(capacity, source.terms() + source.targets()) {
    for (Index j = 0; j < block_.columns(); ++j) columns_.push_back(block_.column(j));
  }

  std::span<double* const> read(Index first, Index count) override {
    for (Index done = 0; done < count;) {
      const Index within = (first + done) % kSampledRunRows;
      const Index piece = std::min(kSampledRunRows - within, count - done);
      const auto run = source_->read((first + done) / kSampledRunRows * spacing_ + within, piece);
      for (Index i = 0; i < piece; ++i, ++done) {
        for (Index j = 0; j < block_.columns(); ++j) columns_[j][done] = run[j][i];
      }
    }
    return columns_;
  }

 private:
  std::unique_ptr<RowReader> source_;
  Index spacing_;
  Block block_;
  std::vector<double*> columns_;
};

class SampledRows final : public Rows {
 public:
  SampledRows(const Rows& source, Index count)
      : source_(source), runs_(std::min(count, source.count()) / kSampledRunRows) {}

  Index count() const override { return runs_ * kSampledRunRows; }
  Index terms() const override { return source_.terms(); }
  Index targets() const override { return source_.targets(); }
  std::unique_ptr<RowReader> reader(Index capacity) const override {
    return std::make_unique<SampleReader>(source_, source_.count() / std::max<Index>(runs_, 1), capacity);
  }

 private:
  const Rows& source_;
  Index runs_;
};

}  // namespace

std::unique_ptr<Rows> sample_rows(const Rows& source, Index count) {
  return std::make_unique<SampledRows>(source, count);
}

}  // namespace fastsindy
