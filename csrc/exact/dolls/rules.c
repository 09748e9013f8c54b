// The last doll's test of its labels against the compiled rules.
#include "dolls.h"

void rp_clear_counts(const doll_model *model, doll_worker *worker) {
    const rp_compiled *rules = model->rules;
    worker->missing = 0;
    for (int32_t label = 0; label < model->labels; label++) {
        worker->sizes[label] = 0;
        worker->missing += rules->sizes[label + 1].least;
    }
    for (int32_t row = 0; row < rules->row_count; row++) {
        worker->lowest[row] = rules->rows[row].lowest;
        worker->highest[row] = rules->rows[row].highest;
    }
}

void rp_count_label(const doll_plan *plan, doll_worker *worker, int32_t at, int32_t label,
                    int32_t change) {
    const rp_compiled *rules = plan->model->rules;
    const int32_t item = plan->sequence[at];
    if (worker->sizes[label] - (change < 0) < rules->sizes[label + 1].least)
        worker->missing -= change;
    worker->sizes[label] += change;
    for (int32_t k = rules->entry_starts[item]; k < rules->entry_starts[item + 1]; k++) {
        const rp_entry entry = rules->entries[k];
        const int32_t term = rp_in_span(&rules->rows[entry.row], label + 1) * entry.factor;
        worker->lowest[entry.row] += change * (term - (int32_t)rp_min(entry.factor, 0));
        worker->highest[entry.row] += change * (term - (int32_t)rp_max(entry.factor, 0));
    }
}

int32_t rp_too_few_buckets(const doll_model *model) {
    const rp_rules *counts = &model->problem->rules;
    return model->labels == counts->min_buckets ? counts->min_buckets_source : RP_LABEL_UNUSED;
}

// The constraint behind the label that lacks most items.
static int32_t most_short(const doll_model *model, const doll_worker *worker) {
    const rp_range *sizes = model->rules->sizes + 1;
    int32_t shortest = 0;
    for (int32_t label = 1; label < model->labels; label++)
        if (sizes[label].least - worker->sizes[label] >
            sizes[shortest].least - worker->sizes[shortest])
            shortest = label;
    if (sizes[shortest].least_source != RP_ALLOWED)
        return sizes[shortest].least_source;
    return rp_too_few_buckets(model);
}

int32_t rp_doll_broken_rule(const doll_plan *plan, const doll_worker *worker, const int16_t *labels,
                            int32_t at) {
    const rp_compiled *rules = plan->model->rules;
    const int32_t item = plan->sequence[at], label = labels[at];
    if (worker->sizes[label] > rules->sizes[label + 1].most)
        return rules->sizes[label + 1].most_source;
    if (worker->missing > at)
        return most_short(plan->model, worker);
    for (int32_t k = rules->entry_starts[item]; k < rules->entry_starts[item + 1]; k++) {
        const int32_t index = rules->entries[k].row;
        const rp_linear_row *row = &rules->rows[index];
        if (worker->lowest[index] > row->most || worker->highest[index] < row->least)
            return row->source;
    }
    for (int32_t k = rules->link_starts[item]; k < rules->link_starts[item + 1]; k++) {
        const rp_link link = rules->links[k];
        const int32_t other = plan->position[link.other];
        if (other > at && !(link.allowed & rp_relation_of(label, labels[other]))) {
            const rp_pair *pair = &rules->pairs[link.pair];
            return rp_pair_barred_by(pair, labels[plan->position[pair->item]],
                                     labels[plan->position[pair->other]]);
        }
    }
    return rp_range_barred_by(&rules->domains[item], label + 1);
}
