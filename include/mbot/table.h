/* Tables as people save them: CSV with commas, semicolons or tabs, quotes, a BOM, CRLF, comment
 * lines, blank rows, a title above the header, and names in any letter case. */
#ifndef MBOT_TABLE_H
#define MBOT_TABLE_H

#include <mbot/model.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mbot_table mbot_table;

/* Finds the header. `names` ends with NULL and lists the columns allowed; the first `required` of
 * them must be there. An unknown or doubled column is refused. Errors name the file and line. */
mbot_table *mbot_table_open(const mbot_input *input, const char *const *names, size_t required,
                            mbot_error *error);
void mbot_table_close(mbot_table *table);

/* Whether the file has the column `names[column]`. */
bool mbot_table_has(const mbot_table *table, size_t column);

/* At least as many as there are rows, for sizing arrays. */
size_t mbot_table_max_rows(const mbot_table *table);

/* Moves to the next row: 1 if there is one, 0 at the end, -1 on a malformed row. */
int mbot_table_next(mbot_table *table, mbot_error *error);

/* The current row's line in the file, from 1. */
size_t mbot_table_line(const mbot_table *table);

/* The cell, trimmed and unquoted; "" if it is empty or the column is absent. */
const char *mbot_table_text(const mbot_table *table, size_t column);

/* The cell, with a decimal comma turned into a point where it can mean nothing else. NULL, with
 * an error, where it could. Valid until the next row. */
const char *mbot_table_number(mbot_table *table, size_t column, mbot_error *error);

/* The cell as a number, which may be infinite but is never NaN. */
bool mbot_table_real(mbot_table *table, size_t column, double *value, mbot_error *error);

#ifdef __cplusplus
}
#endif

#endif
