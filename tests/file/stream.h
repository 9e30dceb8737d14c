/* Writes ITM packets and TPIU frames, as a target would. */
#pragma once

#include "support.h"

#define put(stream, ...)                                                                           \
    g_byte_array_append(stream, (const guint8[]){__VA_ARGS__},                                     \
                        sizeof((const guint8[]){__VA_ARGS__}))

void put_port(GByteArray *stream, guint port, guint size, guint32 value);
void put_text(GByteArray *stream, guint port, const char *text);
void put_sample(GByteArray *stream, guint32 address);
void put_enter(GByteArray *stream, guint exception);
void put_exit(GByteArray *stream, guint exception);
void put_return(GByteArray *stream, guint exception);
void put_data_pc(GByteArray *stream, guint comparator, guint32 address);
void put_data_write(GByteArray *stream, guint comparator, guint size, guint32 value);
void put_time(GByteArray *stream, guint32 ticks);
void put_noise(GByteArray *stream, gsize size);

#define WORKLOAD_BASE 0x08000000

/* Appends at least @size bytes of a busy target's trace: samples over @n_addresses, handlers that
 * nest and each run a sixteenth of that code, and a timestamp after most packets. Gives the number
 * of samples. */
gint64 put_workload(GByteArray *stream, gsize size, guint n_addresses);

/* @bytes in frames. Each has the source that @ids gives at the same index. */
GByteArray *frame_sources(const GByteArray *bytes, const guint8 *ids);
/* @stream in frames as source @id, with the padding and the repeated ids of a real formatter. */
GByteArray *frame_stream(const GByteArray *stream, guint id);

const char *save_stream(const char *name, const GByteArray *stream);
