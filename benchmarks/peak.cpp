// One core's peak rate of multiply-adds, against which the kernels are judged.
//
//   c++ -O2 -mavx2 -mfma -DBYTES=32 peak.cpp -o peak && ./peak
//   c++ -O2 -mavx512f -DBYTES=64 peak.cpp -o peak && ./peak
#include <chrono>
#include <cstdio>

int main() {
  using Pack = double __attribute__((vector_size(BYTES)));
  constexpr int kChains = 12;
  constexpr long kRounds = 200'000'000;
  Pack chains[kChains] = {};
  const auto start = std::chrono::steady_clock::now();
  for (long round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (int i = 0; i < kChains; ++i) {
      chains[i] = chains[i] * 0.5 + 1.0;
      asm volatile("" : "+v"(chains[i]));
    }
  }
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%.1f billion multiply-adds a second\n", kRounds * kChains * (BYTES / 8.0) / elapsed.count());
}
