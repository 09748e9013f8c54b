// One SIMD path at each lane width. LANE holds a table entry, WRAPPING is its unsigned twin, SUM
// adds up a row of entries, and KEY holds a few entries' sum with a label.

#define LANE_BITS 16
#define LANE int16_t
#define WRAPPING uint16_t
#define SUM int32_t
#define KEY uint64_t
#include "descend.h"

#define LANE_BITS 32
#define LANE int32_t
#define WRAPPING uint32_t
#define SUM int64_t
#define KEY uint64_t
#include "descend.h"

#define LANE_BITS 64
#define LANE int64_t
#define WRAPPING uint64_t
#define SUM int64_t
#define KEY __uint128_t
#include "descend.h"

#undef VECTOR_BYTES
#undef TARGET
