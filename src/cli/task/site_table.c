#include "cli/task/site_table.h"

#include "base/elements/element_type.h"
#include "io/table/keys/key_columns.h"
#include "io/table/load.h"
#include "io/table/reader/reader_state.h"

centrik_status task_read_sites(task *task) {
  session *session = task->session;
  const arguments *arguments = &session->arguments;
  if (!arguments->sites) return CENTRIK_OK;
  if (!task_has_coordinates(task)) {
    return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT,
                "--sites needs coordinates, which --metric %s does not have; --candidates limits "
                "its sites",
                centrik_choice_name(CENTRIK_CHOICE_METRIC, (int)task->options.metric));
  }
  table *sites = NULL;
  const reader *input = task->table.reader;
  /* An index in --id is that of the input's column. */
  const char *id_name = get_table_key(input->sources, &input->selection).name;
  table_options options = {.paths = &arguments->sites,
                           .path_count = 1,
                           .kind = task->kind,
                           .required_columns = get_input_columns(task->table.report),
                           .required_encoding = task->table.report->encoding,
                           .is_mixed = task->options.metric == CENTRIK_METRIC_GOWER,
                           .id = arguments->id && id_name ? id_name : arguments->id,
                           .decimal = arguments->decimal,
                           .model_dialect = task->table.report->dialect,
                           .missing =
                               task->table.report->encoding.means ? MISSING_MEAN : MISSING_ERROR,
                           .totals = arguments->totals};
  if (options.is_mixed && should_keep_missing(&task->table.reader->options))
    options.missing = MISSING_DEFAULT;
  ALLOCATE(&session->arena, sites, 1);
  centrik_status status = table_load(&session->arena, &options, sites);
  if (status != CENTRIK_OK && options.id) {
    /* The sites need not have the column of --id. Any other error recurs. */
    options.id = NULL;
    status = table_load(&session->arena, &options, sites);
  }
  TRY(status);
  for (const char *const *note = sites->report->notes; *note; note++)
    session_print_note(session, "note: --sites: %s", *note);
  task->site_table = sites;
  task->options.sites = &sites->matrix;
  /* A center may have a category that only the sites have. */
  if (options.is_mixed)
    task->table.reader->report.encoding.dictionaries = sites->report->encoding.dictionaries;
  return CENTRIK_OK;
}

centrik_type task_get_center_type(const task *task) {
  centrik_type type = get_type_precision(task_get_site_table(task)->matrix.type);
  return type == CENTRIK_FLOAT64 ? type : get_type_precision(task->table.matrix.type);
}
