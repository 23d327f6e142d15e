/* Judges whether a first row of numbers names the columns, as wavelengths or a pivot table's
 * categories do, by comparing it with the rows below. */
#ifndef CENTRIK_IO_CSV_NUMERIC_HEADER_H
#define CENTRIK_IO_CSV_NUMERIC_HEADER_H

#include "io/csv/sample.h"
#include "io/format/table_options.h"

typedef enum header_evidence {
  HEADER_NO_EVIDENCE,
  HEADER_UNLIKELY,
  HEADER_AMBIGUOUS,
  HEADER_LIKELY
} header_evidence;

/* Judges sample->records[index]. May recompute sample->columns over the records after it. */
header_evidence weigh_numeric_header(csv_sample *sample, int64_t index,
                                     const table_options *options);

#endif
