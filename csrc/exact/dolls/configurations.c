// Which plans race on which kind of input, and how soon each joins.
#include "dolls.h"

enum { FEW_ITEMS = 64, MOST_ITEMS_TO_BALANCE = 800 };

// Whether some items have far more at degree than others, as when few judges ranked the rest.
static bool is_uneven(const doll_model *model) {
    double sum = 0, squares = 0;
    for (int32_t item = 0; item < model->items; item++) {
        sum += (double)model->degrees[item];
        squares += (double)model->degrees[item] * (double)model->degrees[item];
    }
    return squares * model->items > 1.2 * sum * sum;
}

// Where many pairs would rather tie, one ranking fits several choices of labels, and shifts towards
// one of those only add noise to the others.
static bool is_tied(const doll_model *model) {
    return model->tying_pairs * 20 > (int64_t)model->items * model->items;
}

static doll_sequence balanced_if_affordable(const doll_model *model) {
    return model->items <= MOST_ITEMS_TO_BALANCE ? BY_BALANCE : BY_RANK;
}

int32_t rp_list_entrants(const doll_model *model, doll_entrant *entrants) {
    const int32_t labels = model->labels;
    const bool small = model->items <= FEW_ITEMS, uneven = is_uneven(model);
    const bool tied = is_tied(model), large = !small && labels > 5;
    const double usual = labels <= 3 ? 1 : labels <= 5 || model->items <= 40 ? 0.9 : 0.625;
    const doll_sequence balanced = balanced_if_affordable(model);
    const doll_configuration by_degree = {BY_DEGREE, 1, 0.5, .priced = true, .weighed = true};
    const doll_configuration plain = {BY_RANK, 0, 0.5, .by_borda = true, .priced = tied};
    const doll_configuration by_rank = {BY_RANK, usual, 0.5, .priced = true};
    const doll_configuration by_balance = {balanced, 0.75, 0.3, 0.5, .priced = true};
    const struct {
        bool suits;
        doll_entrant entrant;
    } unary[] = {
        {uneven && small, {by_degree, 0}},
        {uneven && small, {{BY_DEGREE, 0, 0.5, .by_borda = true, .priced = true}, 3}},
        {tied && labels > 3, {plain, 4}},
        {true, {large ? by_balance : by_rank, tied && labels > 3 ? 60 : 4}},
        {tied && labels <= 3, {plain, 6}},
        {true, {large ? by_rank : by_balance, 50}},
        {uneven && !small, {by_degree, 40}},
        {uneven, {{BY_DEGREE_IN_BUCKET, 0.4, 0.5, .priced = true, .weighed = true}, 80}},
        {true, {{balanced, 0.8, 0.7, 0.25, .priced = true}, 200}},
        {!tied, {plain, 200}},
        {true, {{balanced, 0.55, 0.3, 1, .by_borda = true, .weighed = true}, 500}},
        {true, {{balanced, 0.8, 0.9, 0.5, .priced = true, .weighed = true}, 1500}},
    };
    int32_t count = 0;
    for (size_t index = 0; index < sizeof unary / sizeof *unary; index++)
        if (unary[index].suits)
            entrants[count++] = unary[index].entrant;
    return count;
}

doll_configuration rp_bounding_configuration(const doll_model *model) {
    const double strength = model->labels <= 3 ? 1 : is_tied(model) ? 0.25 : 0.75;
    return (doll_configuration){balanced_if_affordable(model), strength, 0.3, 0.5, .priced = true};
}
