/* cmocka, with the headers that it expects first and assertions for our strings. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/str.h"

/* Declares a test that has no use for cmocka's state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_str_equal(actual, expected)                                    \
    do {                                                                      \
        str actual_ = (actual);                                               \
        if (!str_is(actual_, (expected))) {                                   \
            fail_msg("\"%.*s\" is not \"%s\"", STR_ARG(actual_), (expected)); \
        }                                                                     \
    } while (0)
