/* Reading CSV. A record is one line, so a stray quote cannot swallow the rows below it. */
#include <mbot/table.h>

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LINE = 1 << 16, MOST_TITLES = 20 };
static const char SEPARATORS[] = ",;\t";

typedef struct {
    const char *start;
    size_t length, number;
} text_line;

typedef enum { UNNAMED, NAMED, NOTES } heading;

struct mbot_table {
    const mbot_input *input;
    const char *const *names;
    size_t name_count;
    long *cell_of;          /* per name; -1 if the file lacks it */
    LIST(heading) headings; /* per cell of the header */
    const char *rest;
    text_line line;
    char separator;
    bool saw_decimal_comma, saw_grouping_point;
    LIST(char *) cells;
    char buffer[LONGEST_LINE + 1]; /* holds the cells */
};

static bool blame_line(const mbot_table *table, mbot_error *error)
{
    return mbot_blame(error, "%s:%zu", table->input->name, table->line.number);
}

static bool blame_cell(const mbot_table *table, size_t column, mbot_error *error)
{
    mbot_error_prefix(error, "%s", table->names[column]);
    return blame_line(table, error);
}

/* ---- Lines and cells ---- */

static bool is_comment(const char *line)
{
    /* A row that starts with a failed formula must not vanish. */
    static const char *const failures[] = {"#N/A",   "#REF!", "#DIV/0!", "#VALUE!",
                                           "#NAME?", "#NUM!", "#NULL!"};
    line += strspn(line, " \t\"");
    if (*line != '#') return false;
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (strncmp(line, failures[i], strlen(failures[i])) == 0) return false;
    return true;
}

/* Moves to the next line that is neither blank nor a comment. */
static bool next_line(mbot_table *table)
{
    while (*table->rest) {
        const char *start = table->rest, *end = start + strcspn(start, "\r\n");
        table->line = (text_line){start, (size_t)(end - start), table->line.number + 1};
        table->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        if (strspn(start, " \t,;\"") < table->line.length && !is_comment(start)) return true;
    }
    return false;
}

static bool is_padding(char c, char separator) { return c != separator && (c == ' ' || c == '\t'); }

static char *skip_padding(char *at, char separator)
{
    while (is_padding(*at, separator)) at++;
    return at;
}

/* Moves the text back over its opening quote. Returns what follows the closing one, or NULL. */
static char *unquote(char *cell, char **end)
{
    *end = cell;
    for (char *at = cell + 1; *at; at++) {
        if (*at == '"' && *++at != '"') return at;
        *(*end)++ = *at;
    }
    return NULL;
}

static bool split_line(mbot_table *table, char separator, mbot_error *error)
{
    table->cells.count = 0;
    if (table->line.length > LONGEST_LINE)
        return mbot_refuse(error, "the line is longer than the limit of %d bytes", LONGEST_LINE);
    memcpy(table->buffer, table->line.start, table->line.length);
    table->buffer[table->line.length] = '\0';
    char *at = table->buffer;
    for (bool more = true; more; at++) {
        char *cell = skip_padding(at, separator), *end;
        if (*cell == '"') {
            at = unquote(cell, &end);
            if (!at) return mbot_refuse(error, "a quote is not closed on this line");
            at = skip_padding(at, separator);
            if (*at && *at != separator) return mbot_refuse(error, "text follows a closing quote");
        } else {
            at = end = strchrnul(cell, separator);
        }
        more = *at != '\0';
        while (end > cell && is_padding(end[-1], '\0')) end--;
        *end = '\0';
        LIST_PUSH(&table->cells, skip_padding(cell, '\0'));
    }
    return true;
}

/* ---- The header ---- */

/* "Goal X" and "goal-x" spell goal_x. */
static bool spells(const char *text, const char *name)
{
    for (; *text && *name; text++, name++)
        if (tolower((unsigned char)*text) != tolower((unsigned char)*name) &&
            !(*name == '_' && (*text == ' ' || *text == '-')))
            return false;
    return !*text && !*name;
}

/* Only these go unread, since any other unknown name could be a misspelt one. */
static bool heads_notes(const char *text)
{
    static const char *const words[] = {"note",     "notes",  "comment",
                                        "comments", "remark", "remarks"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (spells(text, words[i])) return true;
    return false;
}

static long find_name(const mbot_table *table, const char *text)
{
    long found = -1;
    for (size_t i = 0; i < table->name_count; i++) {
        if (strcmp(table->names[i], text) == 0) return (long)i;
        if (spells(text, table->names[i])) found = (long)i;
    }
    return found;
}

/* Whether the line names any column. If so, the separator is the one that finds the most. */
static bool try_header(mbot_table *table, const char *separators)
{
    size_t most = 0;
    mbot_error ignored;
    for (; *separators; separators++) {
        if (!split_line(table, *separators, &ignored)) continue;
        size_t known = 0;
        for (size_t i = 0; i < table->cells.count; i++)
            known += find_name(table, table->cells.at[i]) >= 0;
        if (known > most) most = known, table->separator = *separators;
    }
    return most > 0;
}

static bool read_header(mbot_table *table, size_t required, mbot_error *error)
{
    if (!split_line(table, table->separator, error)) return false;
    for (size_t i = 0; i < table->cells.count; i++) {
        const char *name = table->cells.at[i];
        long column = find_name(table, name);
        heading kind = !*name ? UNNAMED : column < 0 && heads_notes(name) ? NOTES : NAMED;
        LIST_PUSH(&table->headings, kind);
        if (kind != NAMED) continue;
        if (column < 0) {
            mbot_refuse_name(error, "column", name, table->names, table->name_count);
            return false;
        }
        if (table->cell_of[column] >= 0)
            return mbot_refuse(error, "the column '%s' is given twice", table->names[column]);
        table->cell_of[column] = (long)i;
    }
    for (size_t i = 0; i < required; i++)
        if (table->cell_of[i] < 0)
            return mbot_refuse(error, "the column '%s' is missing", table->names[i]);
    return true;
}

/* Whether some piece between separators of any kind is made like a number, or there is no word. */
static bool looks_like_data(text_line line)
{
    bool has_word = false;
    const char *end = line.start + line.length;
    for (const char *at = line.start; at + 1 < end; at++)
        has_word |= (isalpha((unsigned char)at[0]) && isalpha((unsigned char)at[1])) || *at & 0x80;
    for (const char *piece = line.start; piece < end;) {
        size_t length = strcspn(piece, ",;\t\r\n");
        if (strspn(piece, "0123456789+-.eE \"") >= length && strcspn(piece, "0123456789") < length)
            return true;
        piece += length + 1;
    }
    return !has_word;
}

static bool check_title(mbot_table *table, mbot_error *error)
{
    size_t filled = 0, columns = 0;
    if (split_line(table, table->separator, error))
        for (size_t i = 0; i < table->cells.count; i++) filled += *table->cells.at[i] != '\0';
    for (size_t i = 0; i < table->headings.count; i++) columns += table->headings.at[i] == NAMED;
    if (filled < GREATER(columns, 2) && !looks_like_data(table->line)) return true;
    return mbot_refuse(error,
                       "this line is above the header but looks like a row; move it down or, "
                       "if it is a title, start it with #");
}

static bool refuse_headless(mbot_table *table, const text_line *first, mbot_error *error)
{
    if (!first) return mbot_refuse(error, "%s: the table is empty", table->input->name);
    table->line = *first;
    if (first->length > LONGEST_LINE)
        return split_line(table, ',', error) || blame_line(table, error);
    char cell[81] = "";
    memcpy(cell, first->start, LESSER(strcspn(first->start, ",;\t\r\n"), sizeof cell - 1));
    mbot_refuse_name(error, "column", cell, table->names, table->name_count);
    mbot_error_prefix(error, "found no header, with names between commas, semicolons or tabs");
    return blame_line(table, error);
}

/* Excel's "sep=;". */
static char declared_separator(text_line line)
{
    const char *text = line.start + (*line.start == '"');
    bool declares = strncasecmp(text, "sep=", 4) == 0 && text + 4 < line.start + line.length;
    return declares && !isalnum((unsigned char)text[4]) ? text[4] : '\0';
}

static bool find_header(mbot_table *table, size_t required, mbot_error *error)
{
    text_line titles[MOST_TITLES];
    size_t count = 0;
    char declared[2] = "";
    for (;;) {
        if (!next_line(table)) return refuse_headless(table, count ? titles : NULL, error);
        if (!*declared && (*declared = declared_separator(table->line))) continue;
        if (try_header(table, *declared ? declared : SEPARATORS)) break;
        if (count == MOST_TITLES) return refuse_headless(table, titles, error);
        titles[count++] = table->line;
    }
    if (!read_header(table, required, error)) return blame_line(table, error);
    text_line header = table->line;
    for (size_t i = 0; i < count; i++) {
        table->line = titles[i];
        if (!check_title(table, error)) return blame_line(table, error);
    }
    table->line = header;
    table->cells.count = 0;
    return true;
}

mbot_table *mbot_table_open(const mbot_input *input, const char *const *names, size_t required,
                            mbot_error *error)
{
    if (memchr(input->bytes, '\0', input->size)) {
        mbot_error_set(error, MBOT_BAD_INPUT,
                       "%s: the file is UTF-16 or binary; save it as CSV in UTF-8", input->name);
        return NULL;
    }
    mbot_table *table = mbot_allocate(1, sizeof *table);
    table->input = input;
    table->names = names;
    while (names[table->name_count]) table->name_count++;
    table->cell_of = mbot_allocate(table->name_count, sizeof *table->cell_of);
    for (size_t i = 0; i < table->name_count; i++) table->cell_of[i] = -1;
    table->rest = input->bytes + (strncmp(input->bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    if (find_header(table, required, error)) return table;
    mbot_table_close(table);
    return NULL;
}

void mbot_table_close(mbot_table *table)
{
    if (!table) return;
    free(table->cell_of);
    free(table->headings.at);
    free(table->cells.at);
    free(table);
}

bool mbot_table_has(const mbot_table *table, size_t column) { return table->cell_of[column] >= 0; }

/* ---- Rows ---- */

size_t mbot_table_max_rows(const mbot_table *table)
{
    size_t breaks = 0;
    for (const char *at = table->input->bytes; *at; at++)
        breaks += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return breaks;
}

static bool is_numeral(const char *text)
{
    return !text[strspn(text, "0123456789+-.,eE")] && strpbrk(text, "0123456789");
}

static bool read_row(mbot_table *table, mbot_error *error)
{
    if (!split_line(table, table->separator, error)) return false;
    for (size_t i = 0; i < table->cells.count; i++) {
        const char *cell = table->cells.at[i];
        if (!*cell) continue;
        heading kind = i < table->headings.count ? table->headings.at[i] : UNNAMED;
        if (kind == UNNAMED)
            return mbot_refuse(error, "cell %zu ('%.80s') has no column name above it", i + 1,
                               cell);
        /* An unquoted 0,5 pushes a number into the notes, where it would vanish. */
        if (kind == NOTES && table->separator == ',' && is_numeral(cell))
            return mbot_refuse(error,
                               "the note '%.80s' is only a number, so the cells may have slipped; "
                               "use decimal points, or add a word to the note",
                               cell);
    }
    return true;
}

int mbot_table_next(mbot_table *table, mbot_error *error)
{
    table->cells.count = 0;
    if (!next_line(table)) return 0;
    return read_row(table, error) || blame_line(table, error) ? 1 : -1;
}

size_t mbot_table_line(const mbot_table *table) { return table->line.number; }

const char *mbot_table_text(const mbot_table *table, size_t column)
{
    size_t cell = (size_t)table->cell_of[column];
    return cell < table->cells.count ? table->cells.at[cell] : "";
}

/* Like 1,500 or 12.000: the mark could set off thousands. */
static bool could_group(const char *text, char mark)
{
    text += *text == '-' || *text == '+';
    size_t lead = strspn(text, "0123456789");
    return lead >= 1 && lead <= 3 && *text != '0' && text[lead] == mark &&
           strspn(text + lead + 1, "0123456789") == 3 && !text[lead + 4];
}

static bool settle_marks(mbot_table *table, const char *text, mbot_error *error)
{
    char *comma = strchr(text, ',');
    if (comma && (strchr(comma + 1, ',') || strchr(text, '.') || could_group(text, ',')))
        return mbot_refuse(
            error, "'%.80s' is ambiguous; use a decimal point, and no mark between thousands",
            text);
    table->saw_decimal_comma |= comma != NULL;
    table->saw_grouping_point |= could_group(text, '.');
    if (table->saw_decimal_comma && table->saw_grouping_point)
        return mbot_refuse(error, "the table has both decimal commas and numbers like 1.000, which "
                                  "is ambiguous; use decimal points throughout");
    if (comma) *comma = '.';
    return true;
}

const char *mbot_table_number(mbot_table *table, size_t column, mbot_error *error)
{
    const char *text = mbot_table_text(table, column);
    char *minus = strstr(text, "\u2212"); /* as spreadsheets write it in some languages */
    if (minus) {
        *minus = '-';
        memmove(minus + 1, minus + 3, strlen(minus + 3) + 1);
    }
    if (text[strspn(text, "0123456789+-.,eE")]) return text; /* no number, whatever its marks */
    return settle_marks(table, text, error) || blame_cell(table, column, error) ? text : NULL;
}

bool mbot_table_real(mbot_table *table, size_t column, double *value, mbot_error *error)
{
    const char *text = mbot_table_number(table, column, error);
    if (!text) return false;
    bool ok = *text ? mbot_parse_real(text, value, error) : mbot_refuse(error, "the cell is empty");
    return ok || blame_cell(table, column, error);
}
