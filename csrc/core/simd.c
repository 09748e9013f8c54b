#include "include/rankplat.h"

int32_t rp_widest_simd(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return RP_BASELINE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return RP_AVX512;
    return RP_AVX2;
#else
    return RP_BASELINE;
#endif
}
