#include "unit.h"

#include <mbot/table.h>

#include "base/memory.h"

#include <stdio.h>

static const char *const NAMES[] = {"x", "y", "label", NULL};

/* The rows as "x y label|", or else the error. */
static const char *read_bytes(const char *bytes, size_t size)
{
    static mbot_error error;
    static char rows[1000];
    mbot_input input = {"t.csv", bytes, size};
    mbot_table *table = mbot_table_open(&input, NAMES, 2, &error);
    int status = -1;
    size_t used = 0, count = 0;
    rows[0] = '\0';
    for (double x, y; table && (status = mbot_table_next(table, &error)) > 0; status = -1) {
        if (!mbot_table_real(table, 0, &x, &error) || !mbot_table_real(table, 1, &y, &error)) break;
        used +=
            snprintf(rows + used, sizeof rows - used, "%g %g %s|", x, y, mbot_table_text(table, 2));
        assert_true(++count <= mbot_table_max_rows(table));
    }
    mbot_table_close(table);
    return status == 0 ? rows : error.message;
}

static const char *read_text(const char *text) { return read_bytes(text, strlen(text)); }

TEST(saved_forms_read_like_the_clean_one)
{
    static const char *const forms[] = {
        "x,y\n1.5,2\n-3,4\n",
        "\xEF\xBB\xBFX,Y\r\n1.5,2\r\n-3,4",
        "x,y\r1.5,2\r-3,4\r",
        "y;x\n2;1,5\n4;-3\n",
        "x\ty\n1,5\t2\n-3\t4\n",
        "sep=;\r\nx;y\r\n1,5;2\r\n-3;4\r\n",
        "\"sep=|\"\nx|y\n1.5|2\n-3|4\n",
        "\"x\", \"y\"\n\"1,5\" , \" 2 \"\n-3,\"4\"\n",
        " x , y ,,\n 1.5 ,\t2 ,,,\n,,,\n  \n-3,4\n,,,\n",
        ",x,,y\n,1.5,,2\n,-3,,4\n",
        "# x,y,z\n\nx,y\n  # 7,8\n1.5,2\n\"# a, b\",\n-3,4\n",
        "Team of 2024,,\nSecond try\n\nx,y,label\n1.5,2,\n-3,4\n",
        "x,Remarks,y\n1.5,\"2nd, by the door\",2\n-3,,4\n",
        "x;y;note\n1,5;2;7\n\u22123;4\n",
        "x,y\n15e\u22121,2\n\u22123,4\n",
        "Robots, second \"trial\nx;y\n1.5;2\n-3;4\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(read_text(forms[i]), "1.5 2 |-3 4 |");
    assert_string_equal(read_text("x,y,label\n0.125,inf,\"a, \"\"b\"\"\""), "0.125 inf a, \"b\"|");
    assert_string_equal(read_text("x;y\n0,125;1234,500"), "0.125 1234.5 |");
}

TEST(what_is_malformed_or_ambiguous_is_refused)
{
    static const char *const cases[][2] = {
        {"\n# nothing\n", "t.csv: the table is empty"},
        {"x,y,note\n1,5,2\n", "t.csv:2: the note '2' is only a number"},
        {"x,y\n1\u00A0200,2\n", "t.csv:2: x: '1\u00A0200' holds a no-break space"},
        {"x,y\u200B\n1,2\n", "t.csv:1: 'y\u200B' holds a zero-width space"},
        {"1,2\n3,4\n", "t.csv:1: found no header"},
        {"x y\n1 2\n", "t.csv:1: found no header"},
        {"x,y,lable\n", "t.csv:1: unknown column 'lable'; did you mean 'label'?"},
        {"x,y,X\n", "t.csv:1: the column 'x' is given twice"},
        {"\nx,label\n", "t.csv:2: the column 'y' is missing"},
        {"1,2\nx,y\n3,4\n", "t.csv:1: this line is above the header but looks like a row"},
        {"1;oops\nx,y\n3,4\n", "t.csv:1: this line is above the header"},
        {"1 2\nx,y\n3,4\n", "t.csv:1: this line is above the header"},
        {"one,two\nx,y\n3,4\n", "t.csv:1: this line is above the header"},
        {"x,y\noops\n3,4\n", "t.csv:2: x: 'oops' is not a number"},
        {"x,y\r\n\r\n1\r\n", "t.csv:3: y: the cell is empty"},
        {"x,y\n#N/A,1\n", "t.csv:2: x: '#N/A' is not a number"},
        {"x,y\nnan,1\n", "t.csv:2: x: 'nan' is not a number"},
        {"x,y\n1,5,2\n", "t.csv:2: cell 3 ('2') has no column name"},
        {"x,y\n\"1,2\n3,4\"\n", "t.csv:2: a quote is not closed"},
        {"x,y\n\"1\"0,2\n", "t.csv:2: text follows a closing quote"},
        {"x;y\n1,500;2\n", "t.csv:2: x: '1,500' is ambiguous"},
        {"x;y\n1.234,5;2\n", "t.csv:2: x: '1.234,5' is ambiguous"},
        {"x;y\n1.000;2\n0,5;2\n", "t.csv:3: x: the table has both decimal commas and"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(read_text(cases[i][0]), cases[i][1]);
    assert_contains(read_bytes("\xFF\xFEx\0,\0y\0", 8), "t.csv: the file is UTF-16 or binary");
}

TEST(a_line_has_a_limit)
{
    enum { LIMIT = 65536 };
    char *text = mbot_allocate(LIMIT + 6, 1);
    sprintf(text, "x,y\n1,%*d", LIMIT - 2, 2);
    assert_string_equal(read_text(text), "1 2 |");
    text[LIMIT + 4] = '0';
    assert_contains(read_text(text), "t.csv:2: the line is longer than the limit");
    free(text);
}

TEST(any_bytes_give_rows_or_an_error_that_names_the_file)
{
    static const char alphabet[] = "xy12,,;\"\"\n\n\r\t #.";
    for (uint32_t trial = 0; trial < 5000; trial++) {
        char text[24] = "x,y\n";
        for (size_t i = trial % 2 ? 4 : 0; i < sizeof text - 1; i++)
            text[i] = alphabet[mbot_random(1, 0, trial, i, 0).word[0] % (sizeof alphabet - 1)];
        const char *result = read_text(text);
        assert_true(!*result || strncmp(result, "t.csv:", 6) == 0 ||
                    result[strlen(result) - 1] == '|');
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_read_like_the_clean_one),
        cmocka_unit_test(what_is_malformed_or_ambiguous_is_refused),
        cmocka_unit_test(a_line_has_a_limit),
        cmocka_unit_test(any_bytes_give_rows_or_an_error_that_names_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
