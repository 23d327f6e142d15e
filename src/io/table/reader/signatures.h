/* Recognizes file formats that centrik does not read, so that none is parsed as a table. */
#ifndef CENTRIK_IO_TABLE_READER_SIGNATURES_H
#define CENTRIK_IO_TABLE_READER_SIGNATURES_H

/* Both take the result of stream_peek, and return a phrase that completes "FILE is", or NULL. */

const char *identify_binary_format(const char *start);

/* These formats resemble delimited text. The phrase may contain option placeholders. */
const char *identify_text_format(const char *start);

#endif
