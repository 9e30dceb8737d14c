/* Nothing says what a port carries, and firmware mixes text and numbers on one port, so each
 * width of write to each port is judged by itself. Writes wait while they could be text. A line of
 * a few characters settles it one way, and a write that cannot be text the other. Bytes on port 0
 * are text from the start, because that is where CMSIS prints. */
#include "decode/itm-ports.h"

#define LONGEST_LINE 1024 /* in writes */
#define SHORTEST_PROOF 3  /* characters before a newline */
#define ESCAPE 0x1B

typedef struct {
    gint64 time;
    FwpKey thread;
    guint32 value;
    guint size;
} Write;

typedef struct {
    FwpSink *sink;
    guint core, number;
    FwpSinkTrack *log, *values;
    FwpItmPortUse use_by_size[sizeof(guint32) + 1];

    GString *line;
    Write line_start;
    guint n_waiting;
    Write waiting[LONGEST_LINE];
} Port;

struct FwpItmPorts {
    FwpSink *sink;
    guint core;
    const guint8 *uses;
    Port *by_number[FWP_ITM_N_PORTS];
};

const char *fwp_itm_name_port(guint8 number, char name[FWP_ITM_PORT_NAME_SIZE])
{
    g_snprintf(name, FWP_ITM_PORT_NAME_SIZE, "port %u", number);
    return name;
}

static char *port_name(const Port *port)
{
    char name[FWP_ITM_PORT_NAME_SIZE];

    return g_strdup(fwp_itm_name_port(port->number, name));
}

static void record_value(Port *port, const Write *write)
{
    if (!port->values) {
        g_autofree char *name = port_name(port);
        FwpVariable variable = {.name = name, .size = sizeof write->value};

        port->values = fwp_sink_add_variable(port->sink, &variable, port->core, FWP_QUALITY_EXACT);
    }
    fwp_sink_append_reading(port->values, write->time, 0, write->value);
}

static void end_line(Port *port)
{
    if (port->line->len == 0)
        return;
    if (!port->log) {
        g_autofree char *name = port_name(port);
        FwpTrackInfo info = {.kind = FWP_TRACK_LOG, .name = name, .core = port->core};

        port->log = fwp_sink_add_track(port->sink, &info);
    }

    g_autofree char *text = g_utf8_make_valid(port->line->str, (gssize)port->line->len);

    fwp_sink_append(port->log, (FwpRow){
                                   .time = port->line_start.time,
                                   .key = fwp_sink_add_text(port->sink, text, strlen(text)),
                                   .count = 1,
                                   .value = port->line_start.thread,
                               });
    g_string_truncate(port->line, 0);
}

static void record_text(Port *port, const Write *write)
{
    for (guint32 rest = write->value; rest; rest >>= 8) {
        char character = (char)rest;

        if (character == '\n' || character == '\r' || port->line->len >= LONGEST_LINE)
            end_line(port);
        if (character == '\n' || character == '\r' || character == '\0')
            continue;
        if (port->line->len == 0)
            port->line_start = *write;
        g_string_append_c(port->line, character);
    }
}

static void record(Port *port, const Write *write)
{
    if (port->use_by_size[write->size] == FWP_ITM_PORT_VALUES) {
        end_line(port);
        record_value(port, write);
    } else {
        record_text(port, write);
    }
}

static gboolean is_padded(const Write *write)
{
    return write->value >> (8 * (write->size - 1)) == 0;
}

static gboolean could_be_text(const Port *port, const Write *write)
{
    /* Some firmware prints by writing each character as a word. */
    if (write->value == 0 || (is_padded(write) && port->number != 0))
        return FALSE;
    for (guint32 rest = write->value; rest; rest >>= 8) {
        char character = (char)rest;

        if (!g_ascii_isprint(character) && !g_ascii_isspace(character) && character != ESCAPE)
            return FALSE;
    }
    return TRUE;
}

static gboolean waiting_writes_end_a_line(const Port *port)
{
    const Write *last = &port->waiting[port->n_waiting - 1];

    for (guint32 rest = last->value, i = 0; rest; rest >>= 8, i++) {
        if ((char)rest == '\n')
            return (port->n_waiting - 1) * port->waiting[0].size + i >= SHORTEST_PROOF;
    }
    return FALSE;
}

static void release_waiting_writes(Port *port, gboolean are_proven_text)
{
    for (guint i = 0; i < port->n_waiting; i++) {
        FwpItmPortUse *use = &port->use_by_size[port->waiting[i].size];

        if (*use == FWP_ITM_PORT_GUESS && are_proven_text)
            *use = FWP_ITM_PORT_TEXT;
        else if (*use == FWP_ITM_PORT_GUESS && is_padded(&port->waiting[i]))
            *use = FWP_ITM_PORT_VALUES;
    }
    for (guint i = 0; i < port->n_waiting; i++)
        record(port, &port->waiting[i]);
    port->n_waiting = 0;
}

static Port *port_new(const FwpItmPorts *ports, guint number)
{
    Port *port = g_new0(Port, 1);

    port->sink = ports->sink;
    port->core = ports->core;
    port->number = number;
    port->line = g_string_new(NULL);
    for (gsize size = 0; size < G_N_ELEMENTS(port->use_by_size); size++)
        port->use_by_size[size] = ports->uses[number];
    if (number == 0 && ports->uses[number] == FWP_ITM_PORT_GUESS)
        port->use_by_size[1] = FWP_ITM_PORT_TEXT;
    return port;
}

FwpItmPorts *fwp_itm_ports_new(FwpSink *sink, guint core, const guint8 *uses)
{
    FwpItmPorts *ports = g_new(FwpItmPorts, 1);

    *ports = (FwpItmPorts){sink, core, uses};
    return ports;
}

void fwp_itm_ports_free(FwpItmPorts *ports)
{
    for (guint number = 0; number < FWP_ITM_N_PORTS; number++) {
        if (ports->by_number[number])
            g_string_free(ports->by_number[number]->line, TRUE);
        g_free(ports->by_number[number]);
    }
    g_free(ports);
}

void fwp_itm_ports_write(FwpItmPorts *ports, gint64 time, FwpKey thread, const FwpItmPacket *packet)
{
    if (!ports->by_number[packet->id])
        ports->by_number[packet->id] = port_new(ports, packet->id);

    Port *port = ports->by_number[packet->id];
    Write write = {time, thread, packet->value, packet->size};
    FwpItmPortUse *use = &port->use_by_size[write.size];

    if (*use == FWP_ITM_PORT_GUESS && !could_be_text(port, &write))
        *use = FWP_ITM_PORT_VALUES;
    if (*use != FWP_ITM_PORT_GUESS && port->n_waiting == 0) {
        record(port, &write);
        return;
    }

    port->waiting[port->n_waiting++] = write;
    if (*use == FWP_ITM_PORT_VALUES || port->n_waiting == LONGEST_LINE)
        release_waiting_writes(port, FALSE);
    else if (waiting_writes_end_a_line(port))
        release_waiting_writes(port, TRUE);
}

void fwp_itm_ports_finish(FwpItmPorts *ports)
{
    for (guint number = 0; number < FWP_ITM_N_PORTS; number++) {
        if (ports->by_number[number]) {
            release_waiting_writes(ports->by_number[number], FALSE);
            end_line(ports->by_number[number]);
        }
    }
}
