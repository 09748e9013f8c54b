// Each hot loop is written once, as an RP_INLINE function, and compiled for every path.
#ifndef RP_SIMD_H
#define RP_SIMD_H

#include "common.h"
#include "include/rankplat.h"

#if defined(__x86_64__)
#define RP_FOR_AVX2 __attribute__((target("avx2,bmi2")))
#define RP_FOR_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi2")))
#else
#define RP_FOR_AVX2
#define RP_FOR_AVX512
#endif

// Defines name##_paths[], to be indexed by an rp_simd. `call` is the statement that runs the loop.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RP_SIMD_PATHS(name, result, parameters, call)                                              \
    static result name##_baseline parameters {                                                     \
        call;                                                                                      \
    }                                                                                              \
    RP_FOR_AVX2 static result name##_avx2 parameters {                                             \
        call;                                                                                      \
    }                                                                                              \
    RP_FOR_AVX512 static result name##_avx512 parameters {                                         \
        call;                                                                                      \
    }                                                                                              \
    static result(*const name##_paths[]) parameters = {name##_baseline, name##_avx2, name##_avx512}
// NOLINTEND(bugprone-macro-parentheses)

#endif
