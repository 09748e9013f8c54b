// One SIMD path at each lane width. LANE holds a table entry, and SUM adds up a row of them.

#define LANE_BITS 16
#define LANE int16_t
#define SUM int32_t
#include "dolls_descend.h"

#define LANE_BITS 32
#define LANE int32_t
#define SUM int64_t
#include "dolls_descend.h"

#define LANE_BITS 64
#define LANE int64_t
#define SUM int64_t
#include "dolls_descend.h"

#undef VECTOR_BYTES
#undef TARGET
