#include "unit.h"

#include "mysql/config.h"

#define READABLE_FILE "/dev/null"

static db_config *parsed(const char *url, const char *ca_file)
{
    status error = {0};
    db_config *config = db_config_new(url, ca_file, &error);
    assert_string_equal(error.message, "");
    return config;
}

TEST(every_part_is_read_and_decoded)
{
    db_config *config = parsed("mysql://a%40b:p%3A%2F%25@db1:3307,[::1],db_3/my%20db", "");
    assert_string_equal(config->url.user, "a@b");
    assert_string_equal(config->url.password, "p:/%");
    assert_string_equal(config->database, "my db");
    assert_int_equal(config->url.host_count, 3);
    assert_string_equal(config->url.hosts[0].text, "db1:3307");
    assert_string_equal(config->url.hosts[1].host, "::1");
    assert_string_equal(config->url.hosts[2].text, "db_3:3306");
    db_config_free(config);
}

TEST(a_password_that_was_not_encoded_still_works)
{
    db_config *config = parsed("mysql://u:a@b/c?d:e#f@host/db", "");
    assert_string_equal(config->url.password, "a@b/c?d:e#f");
    assert_string_equal(config->url.hosts[0].host, "host");
    db_config_free(config);
}

TEST(tls_is_as_asked_or_else_follows_the_ca_file)
{
    static const struct {
        const char *url, *ca_file;
        db_tls tls;
    } cases[] = {
        {"mysql://u@h/db", "", DB_TLS_OFF},
        {"mysql://u@h/db", READABLE_FILE, DB_TLS_VERIFY},
        {"mysql://u@h/db?tls=off", "/no/such/file", DB_TLS_OFF},
        {"mysql://u@h/db?tls=required", "", DB_TLS_REQUIRED},
        {"mysql://u@h/db?tls=verify", "", DB_TLS_VERIFY},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        db_config *config = parsed(cases[i].url, cases[i].ca_file);
        assert_int_equal(config->tls, cases[i].tls);
        db_config_free(config);
    }
}

TEST(a_bad_url_is_explained_without_its_password)
{
    static const char *const cases[][2] = {
        {"postgres://u:secret@h/db", "must look like"},
        {"mysql://u:secret@h", "database"},
        {"mysql://u:secret@h/%00", "database"},
        {"mysql://:secret@h/db", "user"},
        {"mysql://u:secret/db", "host:port"},
        {"mysql://u:secret@/db", "host:port"},
        {"mysql://u:secret@h:70000/db", "host:port"},
        {"mysql://u:secret@a,,b/db", "host:port"},
        {"mysql://u:secret%00@h/db", "NUL"},
        {"mysql://u:secret@h/db?tls=true", "tls=verify"},
        {"mysql://u@h/db?password=secret", "only one option"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        status error = {0};
        assert_null(db_config_new(cases[i][0], "", &error));
        assert_string_equal(error.field, "mysql-url");
        assert_non_null(strstr(error.message, cases[i][1]));
        assert_null(strstr(error.message, "secret"));
    }
}

TEST(a_missing_ca_file_is_named)
{
    status error = {0};
    assert_null(db_config_new("mysql://u@h/db?tls=verify", "/no/such/file", &error));
    assert_string_equal(error.field, "mysql-ca-file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_is_read_and_decoded),
        cmocka_unit_test(a_password_that_was_not_encoded_still_works),
        cmocka_unit_test(tls_is_as_asked_or_else_follows_the_ca_file),
        cmocka_unit_test(a_bad_url_is_explained_without_its_password),
        cmocka_unit_test(a_missing_ca_file_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
