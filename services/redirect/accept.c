#include "accept.h"

#define FULL_WEIGHT 1000

/* The q of a media range's parameters, in thousandths. */
static int weight_of(str parameters)
{
    for (str parameter; str_next(&parameters, ';', &parameter);) {
        parameter = str_trim(parameter);
        if (str_take_prefix(&parameter, STR("q=0"))) {
            int weight = 0;
            int place = FULL_WEIGHT / 10;
            for (size_t i = 1; i < parameter.len && ascii_is_digit(parameter.data[i]); i++) {
                weight += (parameter.data[i] - '0') * place;
                place /= 10;
            }
            return weight;
        }
    }
    return FULL_WEIGHT;
}

bool accept_prefers_json(str accept)
{
    bool json = false;
    int best = 0;
    for (str range; str_next(&accept, ',', &range);) {
        str type, parameters = STR_EMPTY;
        str_cut(range, ';', &type, &parameters);
        type = str_trim(type);
        bool is_json =
            str_equal_nocase(type, STR("application/json")) || str_ends_with(type, STR("+json"));
        int weight = weight_of(parameters);
        if ((is_json || str_equal_nocase(type, STR("text/html"))) && weight > best) {
            best = weight;
            json = is_json;
        }
    }
    return json;
}
