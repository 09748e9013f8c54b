// The problem's rules in terms of labels: counts to prune by, and prices to bound by.
#include "core/rules.h"
#include "dolls.h"

#include <math.h>
#include <string.h>

enum { PRICING_ROUNDS = 150 };

static void limit_size(doll_size *size, int32_t source, int32_t least, int32_t most) {
    if (least > size->least) {
        size->least = least;
        size->least_source = source;
    }
    if (most < size->most) {
        size->most = most;
        size->most_source = source;
    }
}

static bool covers(const doll_group *group, int32_t label) {
    return group->first <= label && label <= group->last;
}

static size_t member(const doll_group *group, int32_t at) {
    return (size_t)(group->listed ? group->listed[at] : at);
}

static bool fixes_members(const doll_group *group) {
    return group->most == 0 || group->least >= group->size;
}

static void ban_labels(doll_model *model, const doll_group *group) {
    const size_t items = (size_t)model->items, labels = (size_t)model->labels;
    if (!model->banned)
        model->banned = rp_take(&model->arena, items, labels);
    if (!model->banned)
        return;
    for (int32_t at = 0; at < group->size; at++)
        for (size_t label = 0; label < labels; label++)
            model->banned[member(group, at) * labels + label] |=
                covers(group, (int32_t)label) == (group->most == 0);
}

void rp_resolve_rules(doll_model *model) {
    const rp_rules *rules = &model->problem->rules;
    const int32_t items = model->items, labels = model->labels;
    model->sizes = rp_take(&model->arena, (size_t)labels, sizeof *model->sizes);
    model->groups = rp_take(&model->arena, (size_t)rules->count_count, sizeof *model->groups);
    if (model->arena.failed)
        return;
    const int32_t unused =
        labels == rules->min_buckets && labels > 1 ? rules->min_buckets_source : RP_LABEL_UNUSED;
    for (doll_size *size = model->sizes; size < model->sizes + labels; size++) {
        *size = (doll_size){1, items, unused, RP_ALLOWED};
        for (const rp_size_rule *rule = rules->sizes; rule < rules->sizes + rules->size_count;
             rule++)
            limit_size(size, rule->source, rule->least, rule->most);
    }
    for (int32_t index = 0; index < rules->count_count; index++) {
        const rp_count_rule *rule = &rules->counts[index];
        doll_group group = {.members = rp_rule_members(model->problem, index),
                            .source = rule->source,
                            .first = (int32_t)rp_max(1, rp_rule_bucket(rule->first, labels)) - 1,
                            .last = (int32_t)rp_min(labels, rp_rule_bucket(rule->last, labels)) - 1,
                            .least = rule->least,
                            .most = rule->most};
        const int32_t *starts = rp_list_starts(rules) + index;
        const bool whole = rp_counts_all(model->problem, index);
        group.listed = whole ? NULL : rp_listed(rules) + starts[0];
        group.size = whole ? items : starts[1] - starts[0];
        if (whole && group.first == group.last) {
            limit_size(&model->sizes[group.first], group.source, group.least, group.most);
            continue;
        }
        model->groups[model->group_count++] = group;
        if (fixes_members(&group))
            ban_labels(model, &group);
    }
}

// The limits worth a price. That a label is not empty is left to the search: no price holds
// exactly one item in a bucket that nothing wants.
static int32_t list_priced(const doll_model *model, doll_group *priced) {
    int32_t count = 0;
    for (int32_t label = 0; label < model->labels; label++) {
        const doll_size *size = &model->sizes[label];
        if (size->least > 1 || size->most < model->items)
            priced[count++] = (doll_group){.first = label,
                                           .last = label,
                                           .least = size->least,
                                           .most = size->most,
                                           .size = model->items};
    }
    for (int32_t index = 0; index < model->group_count; index++)
        if (!fixes_members(&model->groups[index]))
            priced[count++] = model->groups[index];
    return count;
}

static void spread_prices(doll_model *model, const doll_group *priced, const double *multipliers,
                          int32_t count) {
    const size_t items = (size_t)model->items;
    memset(model->prices, 0, items * (size_t)model->labels * sizeof *model->prices);
    for (int32_t index = 0; index < count; index++)
        for (int32_t label = priced[index].first; label <= priced[index].last; label++)
            for (int32_t at = 0; at < priced[index].size; at++)
                model->prices[(size_t)label * items + member(&priced[index], at)] +=
                    multipliers[index];
}

// Each item's softened choice of label, facing the reference and the prices.
static void soft_choices(const doll_model *model, double softness, double *choices) {
    const size_t items = (size_t)model->items, end = items * (size_t)model->labels;
    for (size_t item = 0; item < items; item++) {
        double least = INFINITY, total = 0;
        for (size_t at = item; at < end; at += items)
            least = fmin(least, choices[at] = model->unary[at] + model->prices[at]);
        for (size_t at = item; at < end; at += items)
            total += choices[at] = exp((least - choices[at]) / softness);
        for (size_t at = item; at < end; at += items)
            choices[at] /= total;
    }
}

static double log_odds(double count, int32_t size) {
    const double pad = 0.01; // keeps it finite
    return log((fmax(count, 0) + pad) / (fmax(size - count, 0) + pad));
}

static double adjusted(const doll_model *model, const doll_group *group, const double *choices,
                       double multiplier, double step) {
    const size_t items = (size_t)model->items;
    double expected = 0;
    for (int32_t label = group->first; label <= group->last; label++)
        for (int32_t at = 0; at < group->size; at++)
            expected += choices[(size_t)label * items + member(group, at)];
    const double now = multiplier + step * log_odds(expected, group->size);
    const double against_most = now - step * log_odds(group->most, group->size);
    const double against_least = now - step * log_odds(group->least, group->size);
    return against_most > 0 ? against_most : fmin(against_least, 0);
}

// Seeks prices at which the items would choose to meet the limits. A positive multiplier charges
// count - most and a negative one count - least, so a feasible ranking is never charged above 0.
void rp_set_prices(doll_model *model) {
    const size_t cells = (size_t)model->items * (size_t)model->labels;
    const size_t room = (size_t)model->labels + (size_t)model->group_count;
    if (!rp_has_rules(&model->problem->rules))
        return;
    doll_group *priced = rp_take(&model->arena, room, sizeof *priced);
    const int32_t count = priced ? list_priced(model, priced) : 0;
    if (count == 0)
        return;
    double *multipliers = rp_take(&model->arena, room, sizeof *multipliers);
    double *choices = rp_take(&model->arena, cells, sizeof *choices);
    model->prices = rp_take(&model->arena, cells, sizeof *model->prices);
    if (model->arena.failed)
        return;
    // Any prices are valid, so a limit may end the rounds.
    for (int32_t round = 0; round < PRICING_ROUNDS && !model->search->stop; round++) {
        // Soft choices find the prices' level quickly, and hard ones then place them exactly.
        const double softness =
            0.5 + (double)model->widest_row / model->labels / (1 + round * round / 2500.0);
        soft_choices(model, softness, choices);
        for (int32_t index = 0; index < count; index++)
            multipliers[index] =
                adjusted(model, &priced[index], choices, multipliers[index], softness / 2);
        spread_prices(model, priced, multipliers, count);
        rp_spend(model->search, 0);
    }
    // Whole numbers, small enough that their sums are exact as doubles and within the shift limit.
    const int64_t largest =
        rp_min(rp_min(model->shift_limit, INT64_C(1) << 52) / count, 2 * model->widest_row);
    for (int32_t index = 0; index < count; index++) {
        const int64_t whole =
            (int64_t)fmax(-(double)largest, fmin(multipliers[index], (double)largest));
        multipliers[index] = (double)whole;
        model->price_offset -= whole * (whole > 0 ? priced[index].most : priced[index].least);
    }
    spread_prices(model, priced, multipliers, count);
}

void rp_clear_counts(const doll_model *model, doll_worker *worker) {
    const size_t counters = (size_t)model->labels + 2 * (size_t)model->group_count;
    memset(worker->sizes, 0, counters * sizeof *worker->sizes);
    worker->missing = 0;
    for (int32_t label = 0; label < model->labels; label++)
        worker->missing += model->sizes[label].least;
}

void rp_count_label(const doll_plan *plan, doll_worker *worker, int32_t at, int32_t label,
                    int32_t change) {
    const doll_model *model = plan->model;
    if (worker->sizes[label] - (change < 0) < model->sizes[label].least)
        worker->missing -= change;
    worker->sizes[label] += change;
    for (int32_t index = 0; index < model->group_count; index++) {
        const doll_group *group = &model->groups[index];
        if (group->members[plan->sequence[at]])
            (covers(group, label) ? worker->within : worker->elsewhere)[index] += change;
    }
}

static int32_t most_short(const doll_model *model, const doll_worker *worker) {
    int32_t shortest = 0;
    for (int32_t label = 1; label < model->labels; label++)
        if (model->sizes[label].least - worker->sizes[label] >
            model->sizes[shortest].least - worker->sizes[shortest])
            shortest = label;
    return model->sizes[shortest].least_source;
}

int32_t rp_doll_broken_rule(const doll_plan *plan, const doll_worker *worker, const int16_t *labels,
                            int32_t at) {
    const doll_model *model = plan->model;
    const rp_rules *rules = &model->problem->rules;
    if (worker->sizes[labels[at]] > model->sizes[labels[at]].most)
        return model->sizes[labels[at]].most_source;
    if (worker->missing > at)
        return most_short(model, worker);
    for (int32_t index = 0; index < model->group_count; index++) {
        const doll_group *group = &model->groups[index];
        if (worker->within[index] > group->most ||
            group->size - worker->elsewhere[index] < group->least)
            return group->source;
    }
    for (const rp_pair_rule *rule = rules->pairs; rule < rules->pairs + rules->pair_count; rule++) {
        const int32_t first = plan->position[rule->item], second = plan->position[rule->other];
        if (rp_min(first, second) == at &&
            !(rule->allowed & rp_relation_of(labels[first], labels[second])))
            return rule->source;
    }
    return RP_ALLOWED;
}
