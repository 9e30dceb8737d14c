/* Arm's debug and trace snapshot (ARM-ECM-0611873): a folder of .ini files and binary dumps.
 *
 *   snapshot.ini  [device_list] names a file for each device, and [trace] the one below
 *   trace.ini     a section for each buffer, with its file and format; [source_buffers] says
 *                 which buffer a source fills, and [core_trace_sources] which core it watches
 *   a device      [device] has its name, class and type; [regs] has keys such as ETMCR(0x000);
 *                 each section of a core that starts with "dump" is a piece of its memory */
#include "base/error.h"
#include "base/quantity.h"
#include "base/text.h"
#include "decode/coresight-recorder.h"
#include "decode/tpiu.h"
#include "file/coresight-format.h"

#include <glib/gi18n.h>

#define INDEX_NAME "snapshot.ini"

typedef struct {
    char *path;
    gboolean is_framed;
} Buffer;

typedef struct {
    FwpRun *run;
    char *folder;
    GKeyFile *trace;
    GPtrArray *cores, *sources; /* of GKeyFile */
    GPtrArray *buffer_names;
    GArray *buffers, *units;
    GPtrArray *memories; /* the units' arrays of dumps */
} Snapshot;

static void buffer_clear(gpointer data)
{
    g_free(((Buffer *)data)->path);
}

static void dump_clear(gpointer data)
{
    g_bytes_unref(((FwpMemoryDump *)data)->bytes);
}

static void snapshot_clear(Snapshot *snapshot)
{
    g_free(snapshot->folder);
    g_clear_pointer(&snapshot->trace, g_key_file_unref);
    g_ptr_array_unref(snapshot->cores);
    g_ptr_array_unref(snapshot->sources);
    g_ptr_array_unref(snapshot->buffer_names);
    g_array_unref(snapshot->buffers);
    g_array_unref(snapshot->units);
    g_ptr_array_unref(snapshot->memories);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

static GKeyFile *load_ini(const Snapshot *snapshot, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(snapshot->folder, name, NULL);
    g_autofree char *text = fwp_text_read(path, error);

    if (!text)
        return NULL;

    g_autoptr(GRegex) comment = g_regex_new("\\h*(;.*)?\\R|\\h*;.*", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(comment, text, -1, 0, "\n", 0, NULL);
    g_autoptr(GKeyFile) ini = g_key_file_new();

    if (plain && g_key_file_load_from_data(ini, plain, -1, G_KEY_FILE_NONE, NULL))
        return g_steal_pointer(&ini);
    fwp_fail(error, FWP_ERROR_FAILED, _("%s is not an .ini file; take the snapshot again"), path);
    return NULL;
}

/* Empty where there is none. The caller frees it. */
static char *get_text(GKeyFile *ini, const char *section, const char *key)
{
    char *value = g_key_file_get_value(ini, section, key, NULL);

    return value ? g_strstrip(value) : g_strdup("");
}

static gboolean get_number(GKeyFile *ini, const char *section, const char *key, guint64 *number)
{
    g_autofree char *text = get_text(ini, section, key);

    return fwp_parse_integer(text, number, NULL);
}

static gboolean get_register(GKeyFile *device, const char *name, guint32 *value)
{
    g_auto(GStrv) keys = g_key_file_get_keys(device, "regs", NULL, NULL);
    guint64 number = 0;

    for (GStrv key = keys; key && *key; key++) {
        if (strcspn(*key, "( ") == strlen(name) &&
            g_ascii_strncasecmp(*key, name, strlen(name)) == 0 &&
            get_number(device, "regs", *key, &number)) {
            *value = (guint32)number;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean load_devices(Snapshot *snapshot, GKeyFile *index, GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(index, "device_list", NULL, NULL);

    for (GStrv key = keys; key && *key; key++) {
        g_autofree char *name = get_text(index, "device_list", *key);
        GKeyFile *device = load_ini(snapshot, name, error);

        if (!device)
            return FALSE;

        g_autofree char *class = get_text(device, "device", "class");

        g_ptr_array_add(g_str_equal(class, "core") ? snapshot->cores : snapshot->sources, device);
    }
    return TRUE;
}

static gboolean load_buffers(Snapshot *snapshot, GError **error)
{
    g_autofree char *list = get_text(snapshot->trace, "trace_buffers", "buffers");
    g_auto(GStrv) sections = g_strsplit(list, ",", -1);

    for (GStrv section = sections; *section; section++) {
        g_autofree char *format = get_text(snapshot->trace, g_strstrip(*section), "format");
        g_autofree char *file = get_text(snapshot->trace, *section, "file");
        gboolean is_framed = g_str_equal(format, "coresight");

        if (!is_framed && !g_str_equal(format, "source_data"))
            return fwp_fail(error, FWP_ERROR_FAILED,
                            _("%s has a buffer in the format “%s”; save it as “coresight” or "
                              "“source_data”"),
                            snapshot->folder, format);
        g_ptr_array_add(snapshot->buffer_names, get_text(snapshot->trace, *section, "name"));
        g_array_append_vals(snapshot->buffers,
                            &(Buffer){g_build_filename(snapshot->folder, file, NULL), is_framed},
                            1);
    }
    return TRUE;
}

/* Snapshots are often passed on without their largest dumps, and the rest is still of use. */
static void add_dump(Snapshot *snapshot, GKeyFile *core, const char *section, GArray *dumps)
{
    g_autofree char *name = get_text(core, section, "file");
    g_autofree char *path = g_build_filename(snapshot->folder, name, NULL);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    guint64 address = 0, offset = 0, length = G_MAXUINT64;

    get_number(core, section, "offset", &offset);
    get_number(core, section, "length", &length);
    if (!file || !get_number(core, section, "address", &address) ||
        offset > g_mapped_file_get_length(file)) {
        fwp_run_warn(snapshot->run, "dump", _("the memory dump %s cannot be read, and is left out"),
                     path);
        return;
    }

    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    FwpMemoryDump dump = {
        address,
        g_bytes_new_from_bytes(bytes, offset, MIN(length, g_bytes_get_size(bytes) - offset)),
    };

    g_array_append_val(dumps, dump);
}

static void describe_core(Snapshot *snapshot, GKeyFile *core, FwpTraceUnit *unit)
{
    g_autofree char *type = get_text(core, "device", "type");
    g_auto(GStrv) sections = g_key_file_get_groups(core, NULL);
    GArray *dumps = g_array_new(FALSE, FALSE, sizeof(FwpMemoryDump));

    if (g_regex_match_simple("^Cortex-M|^ARMv.*-M", type, G_REGEX_CASELESS, 0))
        unit->profile = 'M';
    else
        unit->profile =
            g_regex_match_simple("^Cortex-R|-R$", type, G_REGEX_CASELESS, 0) ? 'R' : 'A';
    unit->is_armv8 =
        !g_regex_match_simple("^Cortex-([AMR]\\d|A1\\d)$|^ARMv7", type, G_REGEX_CASELESS, 0);

    g_array_set_clear_func(dumps, dump_clear);
    g_ptr_array_add(snapshot->memories, dumps);
    for (GStrv section = sections; *section; section++)
        if (g_str_has_prefix(*section, "dump"))
            add_dump(snapshot, core, *section, dumps);
    unit->dumps = dumps;
}

static void find_core(Snapshot *snapshot, const char *source_name, FwpTraceUnit *unit)
{
    for (guint i = 0; i < snapshot->cores->len; i++) {
        g_autofree char *name = get_text(snapshot->cores->pdata[i], "device", "name");
        g_autofree char *source = get_text(snapshot->trace, "core_trace_sources", name);

        if (g_str_equal(source, source_name)) {
            unit->core = i;
            describe_core(snapshot, snapshot->cores->pdata[i], unit);
            return;
        }
    }
    unit->core = snapshot->cores->len + snapshot->units->len;
}

static void add_unit(Snapshot *snapshot, GKeyFile *source)
{
    static const struct {
        const char *type, *id_register;
        FwpProtocol protocol;
        guint id_shift;
    } kinds[] = {
        {"ETM3", "ETMTRACEIDR", FWP_PROTOCOL_ETMV3}, {"ETM4", "TRCTRACEIDR", FWP_PROTOCOL_ETMV4},
        {"PTM", "ETMTRACEIDR", FWP_PROTOCOL_PTM},    {"PFT", "ETMTRACEIDR", FWP_PROTOCOL_PTM},
        {"STM", "STMTCSR", FWP_PROTOCOL_STM, 16},
    };
    g_autofree char *name = get_text(source, "device", "name");
    g_autofree char *type = get_text(source, "device", "type");
    g_autofree char *buffer = get_text(snapshot->trace, "source_buffers", name);
    FwpTraceUnit unit = fwp_trace_unit_default(FWP_PROTOCOL_NONE, snapshot->run->program);
    guint32 id = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_has_prefix(type, kinds[i].type)) {
            get_register(source, kinds[i].id_register, &id);
            unit.protocol = kinds[i].protocol;
            unit.id = (id >> kinds[i].id_shift) % FWP_TPIU_N_IDS;
        }
    }
    /* With one buffer, nothing need say which is whose. */
    if (!unit.protocol ||
        (!g_ptr_array_find_with_equal_func(snapshot->buffer_names, buffer, g_str_equal,
                                           &unit.buffer) &&
         (snapshot->buffers->len != 1 || g_key_file_has_group(snapshot->trace, "source_buffers"))))
        return;
    for (guint i = 0; i < FWP_N_TRACE_REGISTERS; i++)
        get_register(source, fwp_trace_register_names[i], &unit.registers[i]);
    find_core(snapshot, name, &unit);
    g_array_append_val(snapshot->units, unit);
}

static gboolean load(Snapshot *snapshot, const char *index_name, GError **error)
{
    g_autoptr(GKeyFile) index = load_ini(snapshot, index_name, error);

    if (!index || !load_devices(snapshot, index, error))
        return FALSE;

    g_autofree char *metadata = get_text(index, "trace", "metadata");

    if (*metadata) {
        snapshot->trace = load_ini(snapshot, metadata, error);
        if (!snapshot->trace || !load_buffers(snapshot, error))
            return FALSE;
        for (guint i = 0; i < snapshot->sources->len; i++)
            add_unit(snapshot, snapshot->sources->pdata[i]);
    }
    return snapshot->units->len > 0 ||
           fwp_fail(error, FWP_ERROR_FAILED,
                    _("%s has no ETM, PTM or STM trace; open an ITM's buffer file by itself"),
                    snapshot->folder);
}

static gboolean record(Snapshot *snapshot, GError **error)
{
    FwpRun *run = snapshot->run;
    guint64 hertz = 0;

    if (g_array_index(snapshot->units, FwpTraceUnit, 0).protocol == FWP_PROTOCOL_STM)
        get_number(snapshot->trace, "timestamp", "frequency", &hertz);

    g_autoptr(FwpCoresightRecorder) recorder = fwp_coresight_recorder_new(
        run, snapshot->units, fwp_options_quantity(run->options, "clock", (double)hertz), error);

    if (!recorder)
        return FALSE;
    for (guint i = 0; i < snapshot->buffers->len; i++) {
        const Buffer *buffer = &g_array_index(snapshot->buffers, Buffer, i);
        g_autoptr(FwpTraceFile) file = fwp_trace_file_open(run, buffer->path, error);

        fwp_coresight_recorder_start(recorder, i, (FwpSwoFraming){buffer->is_framed});
        if (!file || !fwp_trace_file_read(file, fwp_coresight_recorder_feed, recorder, error))
            return FALSE;
    }
    return fwp_coresight_recorder_finish(recorder, error);
}

static gboolean read_snapshot(FwpTraceFile *file, FwpRun *run, GError **error)
{
    g_autofree char *index_name =
        file->is_folder ? g_strdup(INDEX_NAME) : g_path_get_basename(file->path);
    g_auto(Snapshot) snapshot = {
        run,
        file->is_folder ? g_strdup(file->path) : g_path_get_dirname(file->path),
        .cores = g_ptr_array_new_with_free_func((GDestroyNotify)g_key_file_unref),
        .sources = g_ptr_array_new_with_free_func((GDestroyNotify)g_key_file_unref),
        .buffer_names = g_ptr_array_new_with_free_func(g_free),
        .buffers = g_array_new(FALSE, FALSE, sizeof(Buffer)),
        .units = g_array_new(FALSE, FALSE, sizeof(FwpTraceUnit)),
        .memories = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
    };

    g_array_set_clear_func(snapshot.buffers, buffer_clear);
    return load(&snapshot, index_name, error) && record(&snapshot, error);
}

static FwpSniff sniff(const FwpTraceFile *file, const FwpOptions *options)
{
    g_autofree char *name = g_path_get_basename(file->path);
    g_autofree char *index = g_build_filename(file->path, INDEX_NAME, NULL);

    return g_str_equal(name, INDEX_NAME) || g_file_test(index, G_FILE_TEST_EXISTS)
               ? FWP_SNIFF_CERTAIN
               : FWP_SNIFF_NO;
}

const FwpFormat fwp_snapshot_format = {
    "coresight-snapshot",
    N_("CoreSight snapshot"),
    N_("A folder with trace buffers, registers and memory, as Arm's tools and OpenCSD use"),
    sniff,
    read_snapshot,
};
