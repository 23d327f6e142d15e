#include "io/table/reader/signatures.h"

#include "base/numbers.h"
#include "io/file/number.h"
#include "io/file/stream.h"
#include "io/format/option_ids.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define LINE_ENDS "\r\n"

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *identify_binary_format(const char *start) {
  static const char *const signatures[][2] = {{"PK\3\4", "a zip archive, such as .xlsx"},
                                              {"\xD0\xCF\x11\xE0", "an Excel workbook"},
                                              {"ARROW1", "an Arrow or Feather file"},
                                              {"\x89HDF", "an HDF5 file"},
                                              {"SQLite format 3", "an SQLite database"},
                                              {"MATLAB 5.0 MAT", "a MATLAB file"},
                                              {"%PDF-", "a PDF document"},
                                              {"BZh91AY", "compressed with bzip2"},
                                              {"\3757zXZ", "compressed with xz"},
                                              {"\x28\xB5\x2F\xFD", "compressed twice"}};
  for (int i = 0; i < COUNT_OF(signatures); i++) {
    if (starts_with(start, signatures[i][0])) return signatures[i][1];
  }
  return NULL;
}

static const char *skip_blanks(const char *text) {
  return text + strspn(text, BLANKS);
}

static bool is_line_end(const char *text) {
  return strchr(LINE_ENDS, *text) != NULL;
}

/* Returns the next non-blank line without its indentation, or the end of the text. */
static const char *find_next_line(const char *text) {
  text += strcspn(text, LINE_ENDS);
  return text + strspn(text, BLANKS LINE_ENDS);
}

/* Returns the start of the token after a number, or NULL if `text` is not a number and a blank. */
static const char *skip_number(const char *text) {
  double value = 0;
  const char *end = text + strcspn(text, BLANKS LINE_ENDS);
  return scan_number(text, end, '.', &value) == end ? skip_blanks(end) : NULL;
}

/* Returns the count of blank-separated numbers up to the line end, or -1 if there is other text. */
static int64_t count_numbers(const char *text) {
  int64_t count = 0;
  for (text = skip_blanks(text); text && !is_line_end(text); count++) text = skip_number(text);
  return text ? count : -1;
}

static bool starts_with_keyword(const char *line, const char *const *keywords, const char *ends) {
  for (; *keywords; keywords++) {
    if (starts_with(line, *keywords) && strchr(ends, line[strlen(*keywords)])) return true;
  }
  return false;
}

/* A file that has only vertices is a valid table. That is known only if the peek covers it all. */
static bool is_obj(const char *start) {
  static const char *const keywords[] = {"vn", "vt", "vp", "f",      "l",      "g",
                                         "o",  "s",  "#",  "mtllib", "usemtl", NULL};
  bool has_vertex = false;
  bool may_have_faces = strlen(start) > STREAM_PEEK_SIZE / 2;
  for (const char *line = start; *line; line = find_next_line(line)) {
    if (has_vertex && !line[strcspn(line, LINE_ENDS)] && may_have_faces) break; /* truncated */
    if (*line == 'v' && isblank((unsigned char)line[1]) && count_numbers(line + 1) >= 3) {
      has_vertex = true;
    } else if (*line != '#' && !starts_with_keyword(line, keywords, BLANKS LINE_ENDS)) {
      return false;
    } else {
      may_have_faces |= *line == 'f' || *line == 'v' || *line == 'l';
    }
  }
  return has_vertex && may_have_faces;
}

static bool is_other_mesh(const char *line) {
  return starts_with(line, "# vtk DataFile") ||
         (starts_with(line, "solid") && starts_with(find_next_line(line), "facet normal")) ||
         (starts_with(line, "OFF") && count_numbers(find_next_line(line)) == 3);
}

/* Matches a line with the count of taxa, and then a name with its distances. In the lower
 * triangular form, the first name has none and the second has one. */
static bool is_phylip(const char *line) {
  if (!isdigit((unsigned char)*line) || !is_line_end(skip_blanks(line + strspn(line, DIGITS))))
    return false;
  const char *first = find_next_line(line), *second = find_next_line(first);
  if (skip_number(first)) return false;
  const char *distances = skip_blanks(first + strcspn(first, BLANKS LINE_ENDS));
  if (!is_line_end(distances)) return *distances == '0' && count_numbers(distances) > 0;
  return count_numbers(second + strcspn(second, BLANKS LINE_ENDS)) == 1;
}

static bool is_json(const char *line) {
  if (*line != '{' && *line != '[') return false;
  const char *item = line + 1 + strspn(line + 1, BLANKS LINE_ENDS);
  if (*item && strchr("\"{[", *item)) return true;
  size_t length = strspn(item, DIGITS "+-.eE");
  return *line == '[' && length > 0 && item[length] == ',';
}

static bool is_markup(const char *line) {
  static const char *const tags[] = {"<?xml", "<!DOCTYPE", "<!doctype", "<html", "<table", NULL};
  return starts_with_keyword(line, tags, ">" BLANKS LINE_ENDS);
}

const char *identify_text_format(const char *start) {
  static const struct {
    bool (*matches)(const char *first_line);
    const char *description;
  } formats[] = {
      {is_obj, "an OBJ mesh (" IO_OPTION_DELIMITER " space reads one that has only vertices)"},
      {is_other_mesh, "an OFF, STL or VTK mesh"},
      {is_phylip, "a PHYLIP distance matrix (" IO_OPTION_SKIP_LINES " 1 reads a square one)"},
      {is_json, "JSON or a bracketed array"},
      {is_markup, "XML or HTML"}};
  if (starts_with(start, "\xEF\xBB\xBF")) start += 3;
  start += strspn(start, BLANKS LINE_ENDS);
  for (int i = 0; i < COUNT_OF(formats); i++) {
    if (formats[i].matches(start)) return formats[i].description;
  }
  return NULL;
}
