/* Splits a Cortex-M's ITM and DWT byte stream into packets. The packets are the same however the
 * input is split. A decoder is used by one thread and owns no memory. */
#pragma once

#include <glib.h>

typedef enum {
    /*                           id                    value                               */
    FWP_ITM_PC_SAMPLE, /*                       the address                         */
    FWP_ITM_SLEEP_SAMPLE,
    FWP_ITM_HIDDEN_SAMPLE,    /* the PC was where tracing is not allowed                   */
    FWP_ITM_EXCEPTION,        /* FwpItmExceptionAction its number; 0 is thread mode        */
    FWP_ITM_SOFTWARE,         /* port                  what was written                    */
    FWP_ITM_DATA_PC,          /* comparator            the accessing instruction's address */
    FWP_ITM_DATA_MATCH,       /* comparator                                                */
    FWP_ITM_DATA_ADDRESS,     /* comparator            the low bytes of the data's address */
    FWP_ITM_DATA_READ,        /* comparator            the data                            */
    FWP_ITM_DATA_WRITE,       /* comparator            the data                            */
    FWP_ITM_COUNTER_WRAP,     /* 0 for DWT, 3 for PMU  a bit for each counter              */
    FWP_ITM_LOCAL_TIME,       /* 0 unless delayed      ticks since the last one            */
    FWP_ITM_GLOBAL_TIME_LOW,  /* 1 if the rest follows the low 7 × size bits, at most 26   */
    FWP_ITM_GLOBAL_TIME_HIGH, /*                       the bits above those 26             */
    FWP_ITM_EXTENSION,
    FWP_ITM_SYNC,
    FWP_ITM_OVERFLOW,
    FWP_ITM_DAMAGE, /*                       bytes skipped                       */
    FWP_ITM_N_KINDS,
} FwpItmKind;

/* The kinds up to this come from the firmware or the DWT; the rest are the stream's upkeep. */
#define FWP_ITM_LAST_SOURCE FWP_ITM_COUNTER_WRAP

typedef enum {
    FWP_ITM_ENTER = 1,
    FWP_ITM_EXIT,
    FWP_ITM_RETURN,
} FwpItmExceptionAction;

#define FWP_ITM_N_PORTS 256
#define FWP_ITM_N_COMPARATORS 4
#define FWP_ITM_N_EXCEPTIONS 512
#define FWP_ITM_GLOBAL_LOW_BITS 26

typedef struct {
    guint64 value;
    guint8 kind; /* FwpItmKind */
    guint8 id;
    guint8 header;
    guint8 size; /* of the payload, in bytes */
} FwpItmPacket;

typedef void (*FwpItmHandler)(gpointer data, const FwpItmPacket *packets, gsize n_packets);

typedef struct {
    guint64 n_errors; /* places where a packet should have started and none did */

    /* The rest is private. */
    FwpItmHandler handler;
    gpointer data;
    guint64 n_zeros;
    guint page;
    guint n_carried, n_packets;
    guint n_held; /* the last damage and the packets since, while those are in doubt */
    guint8 carried[16];
    guint8 is_familiar[256];
    FwpItmPacket packets[256];
} FwpItmDecoder;

void fwp_itm_decoder_init(FwpItmDecoder *decoder, FwpItmHandler handler, gpointer data);
void fwp_itm_decoder_feed(FwpItmDecoder *decoder, const guint8 *bytes, gsize size);
/* Says that the next byte does not follow the last. */
void fwp_itm_decoder_break(FwpItmDecoder *decoder);
/* Hands over the last packets. One that is cut short is damage. */
void fwp_itm_decoder_finish(FwpItmDecoder *decoder);
