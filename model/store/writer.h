/* Appends records to a recording file. Private to the store; used by one thread at a time. */
#pragma once

#include "store/format.h"

typedef struct FwpWriter FwpWriter;

FwpWriter *fwp_writer_new(int fd);
void fwp_writer_free(FwpWriter *writer);

/* Starts a record; append its payload to the array, then end it to learn its offset. */
GByteArray *fwp_writer_begin(FwpWriter *writer, FwpRecordType type, guint32 subject);
guint64 fwp_writer_end(FwpWriter *writer);

/* Writes the index of @offsets, an array of guint64 that it sorts and adds to. */
void fwp_writer_add_index(FwpWriter *writer, GArray *offsets);

void fwp_writer_flush(FwpWriter *writer);
/* The errno of the first write that failed, after which nothing more is written; else 0. */
int fwp_writer_failure(const FwpWriter *writer);
