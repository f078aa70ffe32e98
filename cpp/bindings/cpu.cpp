// Tells which variants of the core may be loaded. Built for the baseline, so it runs on any CPU.
#include <pybind11/pybind11.h>

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#endif

namespace {

// The widest variant whose instructions the CPU has and whose registers the operating system saves.
const char* widest_variant() {
  bool avx2 = false;
  bool avx512 = false;
#if defined(_MSC_VER) && defined(_M_X64)
  const auto has = [](unsigned long long bits, unsigned long long wanted) {
    return (bits & wanted) == wanted;
  };
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const auto saved = has(basic[2], 1U << 27U) ? _xgetbv(0) : 0;
  avx2 = has(saved, 0x6) && has(basic[2], 1U << 12U) && has(extended[1], 1U << 5U);
  avx512 = has(saved, 0xe6) && has(extended[1], 0xd0030000U);  // F, DQ, CD, BW and VL
#elif defined(__x86_64__)
  avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
#endif
  if (!avx2) return "baseline";
  return avx512 ? "avx512" : "avx2";
}

}  // namespace

PYBIND11_MODULE(cpu, module) { module.def("widest_variant", &widest_variant); }
