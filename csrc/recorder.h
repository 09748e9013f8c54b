// The search-tree recorder. It knows no solver.
#ifndef RP_RECORDER_H
#define RP_RECORDER_H

#include "common.h"
#include "rankplat.h"

// cffi begin
enum rp_decision {
    RP_ROOT,   // starts a search of `item` items over `place` labels (0: no fixed labels)
    RP_INSERT, // `item` takes `place` in the parent's partial ranking, as in rp_move
    RP_LABEL   // `item` takes label `place`, from 1; other labels may still be empty
};

enum rp_outcome { RP_BRANCHED, RP_CUT_BY_BOUND, RP_CUT_BY_CONSTRAINT, RP_LEAF, RP_NEW_INCUMBENT };

typedef struct {
    int64_t bound;     // no ranking below this node costs less
    int64_t incumbent; // the best cost known to this search at that moment, or RP_NO_COST
    int32_t parent;    // -1 for a root
    int16_t item, place;
    int16_t constraint; // the one that cut the node, else -1
    uint8_t decision, outcome;
} rp_node;

typedef struct {
    rp_node *nodes;
    int32_t count, capacity;
} rp_trace;
// cffi end

// Returns the id that the node's children name as their parent.
RP_INLINE int32_t rp_record(rp_trace *trace, rp_node node) {
    if (trace->count == trace->capacity)
        return node.parent;
    trace->nodes[trace->count] = node;
    return trace->count++;
}

#endif
