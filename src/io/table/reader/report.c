
#include "io/table/reader/report.h"

#define MAX_LISTED_CAUSES 10

/* Fails if the statistics of the entire file contradict the schema that was inferred from its
 * sample. */
static centrik_status verify_schema(const reader *reader, const source *source) {
  const read_context *context = &reader->context;
  const char *name = source->file.name;
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    if (source->numeric_excess[column] <= 0) continue;
    return FAIL_DATA(context, "%s: column '%s' has mostly numbers, but not in the first rows; %s",
                     name, source->display_names[column],
                     reader->options.required_columns
                         ? "remove it, or give the file the model's column names"
                         : "name it in " IO_OPTION_COLUMNS " or " IO_OPTION_EXCLUDE);
  }
  if (source->schema.text.declared_row_count >= 0 &&
      source->schema.text.declared_row_count != source->row_count) {
    return FAIL_DATA(context,
                     "%s: line 1 is a short row, or gives a size of %lld rows where there "
                     "are %lld; " IO_OPTION_SKIP_LINES " 1 ignores it",
                     name, (long long)source->schema.text.declared_row_count,
                     (long long)source->row_count);
  }
  if (source->schema.text.suspected_row_count >= 0 &&
      source->schema.text.suspected_row_count == source->row_count - 1) {
    return FAIL_DATA(context,
                     "%s: line 1 seems to give the table's size; " IO_OPTION_SKIP_LINES
                     " 1 ignores it, "
                     "and " IO_OPTION_HEADER " no makes it a row",
                     name);
  }
  return CENTRIK_OK;
}

static centrik_status reject_total_row(const reader *reader, const source *source) {
  if (reader->options.kind >= TABLE_MATRIX || reader->options.totals == TOTALS_KEEP)
    return CENTRIK_OK;
  total_row_kind kind = totals_find_total_row(&source->statistics.totals, source->row_count);
  if (kind == NO_TOTAL_ROW) return CENTRIK_OK;
  bool has_only_features = source->schema.column_count == reader->selection.value_count;
  if (has_only_features && kind == DOUBTFUL_TOTAL_ROW) {
    return ADD_NOTE(&reader->context,
                    "%s has a row that sums the others, which is taken as data; remove it if "
                    "it is a row of totals",
                    source->file.name);
  }
  return FAIL_DATA(&reader->context,
                   "%s has a row of totals, which would be clustered with the rest; remove it, or "
                   "give " IO_OPTION_TOTALS " keep if it is data",
                   source->file.name);
}

static centrik_status finalize_text_source(const reader *reader, const source *source) {
  TRY(verify_schema(reader, source));
  TRY(reject_total_row(reader, source));
  if (source->statistics.empty_row_count) {
    TRY(ADD_NOTE(&reader->context, "%s: lines with only delimiters are not rows; there are %lld",
                 source->file.name, (long long)source->statistics.empty_row_count));
  }
  if (source->statistics.has_formatted_numbers) {
    TRY(ADD_NOTE(&reader->context,
                 "%s: numbers are read without their currency signs, percent signs "
                 "and thousands separators, so 12%% is 12",
                 source->file.name));
  }
  return CENTRIK_OK;
}

static centrik_status describe_skipped_rows(reader *reader) {
  arena *arena = reader->context.arena;
  const selection *selection = &reader->selection;
  table_report *report = &reader->report;
  const char *text =
      arena_format(arena, "%lld of %lld rows have a missing value (",
                   (long long)report->skipped_row_count, (long long)report->file_row_count);
  int listed = 0;
  for (int64_t i = 0; text && i < selection->value_count + 2; i++) {
    if (reader->missing_counts[i] == 0 || listed++ >= MAX_LISTED_CAUSES) continue;
    const char *name =
        i < selection->value_count ? selection->columns.names[i] : selection->weight_name;
    bool is_column = i <= selection->value_count;
    text = arena_format(arena, "%s%s%s%s: %lld", text, listed > 1 ? ", " : "",
                        is_column && !selection->columns.has_header ? "column " : "",
                        is_column ? name : "all zeros", (long long)reader->missing_counts[i]);
  }
  if (text) text = arena_format(arena, "%s%s)", text, listed > MAX_LISTED_CAUSES ? ", ..." : "");
  report->skipped_note = text;
  return text ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

/* A mean fills neither a missing weight nor a row of zeros. */
static bool has_missing_feature(const reader *reader) {
  for (int64_t i = 0; i < reader->selection.value_count; i++) {
    if (reader->missing_counts[i] > 0) return true;
  }
  return false;
}

centrik_status finalize_report(reader *reader) {
  const read_context *context = &reader->context;
  table_report *report = &reader->report;
  const char *name = reader->options.path_count == 1 ? reader->sources->file.name : "the input";
  for (int i = 0; i < reader->options.path_count; i++) {
    if (reader->sources[i].schema.is_text) TRY(finalize_text_source(reader, &reader->sources[i]));
  }
  if (report->file_row_count == 0) return reject_empty_input(context, name);
  if (has_file_row_weights(reader))
    TRY(key_join_finish(&reader->weight_join, report->file_row_count, report->skipped_row_count));
  if (report->skipped_row_count == 0) return CENTRIK_OK;
  TRY(describe_skipped_rows(reader));
  /* A model's columns cannot be excluded. */
  const char *exclusion_advice =
      reader->options.required_columns ? "" : "; " IO_OPTION_EXCLUDE " leaves out a column";
  bool can_fill = !reader->options.required_columns && reader->options.kind <= TABLE_UNIT_VECTORS &&
                  has_missing_feature(reader);
  if (report->skipped_row_count == report->file_row_count)
    return FAIL_DATA(context, "%s: %s%s", name, report->skipped_note, exclusion_advice);
  if (reader->options.missing == MISSING_DEFAULT &&
      report->skipped_row_count * 10 > report->file_row_count) {
    return FAIL_DATA(
        context,
        "%s: %s, which is over 10%%; " IO_OPTION_MISSING " skip skips them all the same%s%s", name,
        report->skipped_note, can_fill ? ", and " IO_OPTION_MISSING " mean fills them" : "",
        exclusion_advice);
  }
  return CENTRIK_OK;
}
