/* What can be told of a histogram's bucket. Its hits are never divided: they go to the smallest
 * thing that holds all of it. */
#pragma once

#include "program/program.h"
#include "store/keys.h"

typedef struct {
    guint first, end; /* indexes of the program's bodies */
} FwpBodyRange;

/* The bodies that @bucket overlaps. */
FwpBodyRange fwp_bucket_bodies(const FwpProgram *program, const FwpSite *bucket);

/* The innermost scope that holds all the code of @bucket, or NULL. */
const FwpScope *fwp_bucket_scope(const FwpProgram *program, const FwpSite *bucket);

typedef enum {
    FWP_BUCKET_IN_INSTRUCTION,
    FWP_BUCKET_IN_LINE,
    FWP_BUCKET_WIDER,
} FwpBucketReach;

/* Sets @address to its first instruction. */
FwpBucketReach fwp_bucket_reach(const FwpProgram *program, const FwpSite *bucket, guint64 *address);
