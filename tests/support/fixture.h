/* A recording that a test writes through the sink and reads back. */
#pragma once

#include "support.h"

#include "store/recording.h"
#include "store/tracker.h"
#include "tables/table.h"

typedef struct {
    const char *path;
    int fd;
    FwpProgram *program;
    FwpSink *sink;
} Fixture;

/* @symbols is nm text, or NULL. */
Fixture *fixture_new(const char *symbols);
void fixture_free(Fixture *fixture);

/* Finishes the recording and opens it afresh. */
FwpSnapshot *fixture_finish(Fixture *fixture);
FwpSnapshot *open_snapshot(const char *path);

/* The table as the user would export it. @filter may be NULL. */
Csv *table_csv(FwpSnapshot *snapshot, const char *id, const FwpFilter *filter);
/* Checks the named @columns, "a,b", against @expected, "1,2\n3,4\n". Frees @csv. */
void assert_columns(Csv *csv, const char *columns, const char *expected);

/* The line of the source tree's @file that has @word alone in a comment. */
guint source_line(const char *file, const char *word);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)
