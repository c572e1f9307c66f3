#include "unit.h"

#include "redis/config.h"

static redis_config *parsed(const char *url)
{
    status error = {0};
    redis_config *config = redis_config_new(str_from(url), "", "redis-url", &error);
    assert_string_equal(error.message, "");
    return config;
}

TEST(the_scheme_chooses_the_topology_and_tls)
{
    static const struct {
        const char *url;
        redis_topology topology;
        bool has_tls;
        const char *last_host;
        uint64_t database;
    } cases[] = {
        {"redis://h", REDIS_SINGLE, false, "h:6379", 0},
        {"redis://h/", REDIS_SINGLE, false, "h:6379", 0},
        {"rediss://[::1]:1/7", REDIS_SINGLE, true, "[::1]:1", 7},
        {"redis+sentinel://a,b/m", REDIS_SENTINEL, false, "b:26379", 0},
        {"rediss+sentinel://a:1,b:2/m/3", REDIS_SENTINEL, true, "b:2", 3},
        {"redis+cluster://a,b/0", REDIS_CLUSTER, false, "b:6379", 0},
        {"rediss+cluster://a:1", REDIS_CLUSTER, true, "a:1", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        redis_config *config = parsed(cases[i].url);
        assert_int_equal(config->topology, cases[i].topology);
        assert_int_equal(config->tls != NULL, cases[i].has_tls);
        assert_string_equal(config->url.hosts[config->url.host_count - 1].text, cases[i].last_host);
        assert_int_equal(config->database, cases[i].database);
        redis_config_free(config);
    }
}

TEST(sentinels_share_the_login_unless_they_have_their_own)
{
    redis_config *config = parsed("redis+sentinel://u:p%40@a/my%20master");
    assert_string_equal(config->master_name, "my master");
    assert_string_equal(config->sentinel_login.user, "u");
    assert_string_equal(config->sentinel_login.password, "p@");
    redis_config_free(config);

    config = parsed("redis+sentinel://u:p@a/m?sentinel_password=s%26");
    assert_string_equal(config->login.password, "p");
    assert_string_equal(config->sentinel_login.user, "");
    assert_string_equal(config->sentinel_login.password, "s&");
    redis_config_free(config);
}

TEST(a_bad_url_is_explained_without_its_password)
{
    static const char *const cases[][2] = {
        {"http://:secret@h", "must start with"},
        {"redis://:secret", "host:port"},
        {"redis://:secret@a,b", "several hosts"},
        {"redis://:secret@h/x", "not a number"},
        {"redis://h?password=secret", "no option"},
        {"redis+sentinel://:secret@h", "name the master"},
        {"redis+cluster://:secret@h/1", "only 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        status error = {0};
        assert_null(redis_config_new(str_from(cases[i][0]), "", "counter-urls", &error));
        assert_string_equal(error.field, "counter-urls");
        assert_non_null(strstr(error.message, cases[i][1]));
        assert_null(strstr(error.message, "secret"));
    }
}

TEST(a_ca_file_without_a_certificate_is_named)
{
    status error = {0};
    assert_null(redis_config_new(STR("rediss://h"), "/dev/null", "redis-url", &error));
    assert_string_equal(error.field, "redis-ca-file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scheme_chooses_the_topology_and_tls),
        cmocka_unit_test(sentinels_share_the_login_unless_they_have_their_own),
        cmocka_unit_test(a_bad_url_is_explained_without_its_password),
        cmocka_unit_test(a_ca_file_without_a_certificate_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
