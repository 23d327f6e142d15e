#include "cli/args/settings.h"

#include "cli/args/config_file.h"
#include "cli/args/options.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

typedef struct setting_name {
  char text[64];
} setting_name;

/* Converts between the forms of a setting's name: --memory-limit, memory_limit and
 * CENTRIK_MEMORY_LIMIT. */
static setting_name convert_name(const char *prefix, const char *name, char separator,
                                 int (*change_case)(int)) {
  setting_name setting_name;
  snprintf(setting_name.text, sizeof setting_name.text, "%s%s", prefix, name + strspn(name, "-"));
  for (char *character = setting_name.text; *character; character++) {
    bool is_separator = character >= setting_name.text + strlen(prefix) && strchr("-_", *character);
    *character = (char)(is_separator ? separator : change_case((unsigned char)*character));
  }
  return setting_name;
}

static void set_if_unset(session *session, const option *option, const char *value) {
  const char **field = (const char **)((char *)&session->arguments + option->field_offset);
  if (!*field && value && *value) *field = value;
}

typedef struct config_reader {
  session *session;
  FILE *file;
  int line_number;
  centrik_status status; /* of the line that failed, which is the last one read */
} config_reader;

static centrik_status apply_default(session *session, const char *name, const char *value) {
  setting_name setting = convert_name("", name, '_', tolower);
  TRY(session_import_error(session,
                           centrik_context_set_default(session->context, setting.text, value)));
  const option *option = find_option(convert_name("--", name, '-', tolower).text);
  if (!option || option->kind != OPTION_SETTING) return CENTRIK_OK;
  const char *copy = arena_format(&session->arena, "%s", value);
  if (!copy) return CENTRIK_ERROR_MEMORY;
  set_if_unset(session, option, copy);
  return CENTRIK_OK;
}

static int handle_setting(void *user, const char *section, const char *name, const char *value) {
  (void)section;
  config_reader *reader = user;
  reader->status = apply_default(reader->session, name, value);
  return reader->status == CENTRIK_OK;
}

/* The line reader for inih, which by default would split a long line in two and join an indented
 * line to the previous one. */
static char *read_line(char *line, int size, void *user) {
  config_reader *reader = user;
  if (reader->status != CENTRIK_OK) return NULL;
  int length = 0;
  int character = 0;
  reader->line_number++;
  while ((character = getc(reader->file)) != EOF && character != '\n') {
    if (length == 0 ? isblank(character) : line[0] == ';' || line[0] == '#') continue;
    if (length == size - 1) {
      reader->status = FAIL(&reader->session->error_state, CENTRIK_ERROR_ARGUMENT,
                            "the line is longer than the limit of %d bytes", length);
      return NULL;
    }
    line[length++] = (char)character;
  }
  line[length] = '\0';
  return character == EOF && length == 0 ? NULL : line;
}

static centrik_status read_config(session *session, const char *path) {
  config_reader reader = {.session = session, .file = fopen(path, "re")};
  if (!reader.file) {
    if (errno != ENOENT && errno != ENOTDIR)
      session_print_note(session, "%s is ignored: %s", path, strerror(errno));
    return CENTRIK_OK;
  }
  int bad_line = ini_parse_stream(read_line, &reader, handle_setting, &reader);
  fclose(reader.file);
  if (bad_line == 0 && reader.status == CENTRIK_OK) return CENTRIK_OK;
  error_state cause =
      reader.status ? session->error_state : (error_state){"expected `name = value`"};
  return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT, "%s, line %d: %s", path,
              reader.status ? reader.line_number : bad_line, cause.message);
}

static centrik_status apply_config(session *session) {
  const char *path = NULL;
  TRY(config_get_path(&session->arena, &path));
  return path ? read_config(session, path) : CENTRIK_OK;
}

centrik_status settings_apply(session *session) {
  for (const option *option = option_table; option->name; option++) {
    if (option->kind != OPTION_SETTING) continue;
    const char *value = option_get_text(option, &session->arguments);
    setting_name setting = convert_name("", option->name, '_', tolower);
    if (value)
      TRY(session_import_error(session,
                               centrik_context_set(session->context, setting.text, value)));
    set_if_unset(session, option,
                 getenv(convert_name("CENTRIK_", option->name, '_', toupper).text));
  }
  return apply_config(session);
}
