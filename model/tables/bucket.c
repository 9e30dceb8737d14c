#include "tables/bucket.h"

#include "program/instructions.h"

FwpBodyRange fwp_bucket_bodies(const FwpProgram *program, const FwpSite *bucket)
{
    guint n_bodies = 0, first = 0;
    const FwpBody *bodies = fwp_program_bodies(program, &n_bodies);

    for (guint limit = n_bodies; first < limit;) {
        guint middle = first + (limit - first) / 2;

        if (bodies[middle].end <= bucket->address)
            first = middle + 1;
        else
            limit = middle;
    }

    guint end = first;

    while (end < n_bodies && bodies[end].address < bucket->address + bucket->size)
        end++;
    return (FwpBodyRange){first, end};
}

static const FwpScope *find_common_scope(const FwpScope *a, const FwpScope *b)
{
    for (; a; a = a->parent)
        for (const FwpScope *other = b; other; other = other->parent)
            if (other == a)
                return a;
    return NULL;
}

const FwpScope *fwp_bucket_scope(const FwpProgram *program, const FwpSite *bucket)
{
    guint n_bodies = 0;
    const FwpBody *bodies = fwp_program_bodies(program, &n_bodies);
    FwpBodyRange range = fwp_bucket_bodies(program, bucket);

    if (range.end != range.first + 1)
        return NULL;

    guint64 address = MAX(bucket->address, bodies[range.first].address);
    guint64 end = MIN(bucket->address + bucket->size, bodies[range.first].end);
    const FwpScope *scope = fwp_program_scope_at(program, address);

    while (scope && scope->parent && ++address < end)
        scope = find_common_scope(scope, fwp_program_scope_at(program, address));
    return scope;
}

static gboolean share_a_line(const FwpProgram *program, guint64 left, guint64 right)
{
    const FwpLineSpan *a = fwp_program_line_at(program, left);
    const FwpLineSpan *b = fwp_program_line_at(program, right);

    return a && b && a->file == b->file && a->line == b->line;
}

FwpBucketReach fwp_bucket_reach(const FwpProgram *program, const FwpSite *bucket, guint64 *address)
{
    guint n_instructions = 0, n_inside = 0;
    gboolean is_covered = FALSE; /* by an instruction that starts before it */
    const FwpInstruction *instructions = fwp_program_instructions(program, &n_instructions);

    *address = bucket->address;
    for (guint i = fwp_program_find_instruction(program, bucket->address);
         i < n_instructions && instructions[i].address < bucket->address + bucket->size; i++) {
        if (n_inside == 0)
            *address = instructions[i].address;
        else if (!share_a_line(program, *address, instructions[i].address))
            return FWP_BUCKET_WIDER;
        if (instructions[i].address < bucket->address)
            is_covered = TRUE;
        else
            n_inside++;
    }
    if (n_inside > 1)
        return FWP_BUCKET_IN_LINE;
    return n_inside == 1 || is_covered || bucket->size <= 2 ? FWP_BUCKET_IN_INSTRUCTION
                                                            : FWP_BUCKET_WIDER;
}
