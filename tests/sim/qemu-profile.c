/* A QEMU plugin that keeps a profile like ours with one callback for each block: block counts,
 * taken branches, cycles and a call tree. With the argument "caches=on" it also counts the misses
 * of two LRU caches. It is the benchmark's baseline. Debian ships no header
 * for plugins, so what it uses is declared here. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CACHE_SIZE 4096
#define N_WAYS 2
#define LINE_SIZE 32
#define READS_AND_WRITES 3

struct qemu_plugin_tb;
struct qemu_plugin_insn;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb,
                                          void (*callback)(unsigned, void *), int flags,
                                          void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *instruction,
                                      void (*callback)(unsigned, uint32_t, uint64_t, void *),
                                      int flags, int kinds, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *instruction);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *instruction);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *instruction);

int qemu_plugin_install(uint64_t id, const char *const *target, int argc, char **argv);
int qemu_plugin_version = 1;

typedef enum {
    OTHER,
    CALL,
    RETURN,
} Ending;

typedef struct {
    uint32_t address, end, n_instructions;
    Ending ending;
    uint64_t count, taken, misses;
} Block;

typedef struct Frame {
    struct Frame *parent, *child, *sibling;
    uint32_t function, return_address;
    uint64_t calls, cycles;
} Frame;

/* Each set holds its lines' numbers plus 1, the last used first. */
typedef uint32_t Cache[CACHE_SIZE / LINE_SIZE / N_WAYS][N_WAYS];

static Cache instruction_cache, data_cache;
static int is_riscv, has_caches;
static Block no_block, *previous = &no_block;
static Frame root, *frame = &root;
static uint64_t n_instructions;

static void enter(uint32_t function, uint32_t return_address)
{
    Frame *child = frame->child;

    while (child && (child->function != function || child->return_address != return_address))
        child = child->sibling;
    if (!child) {
        child = malloc(sizeof *child);
        *child = (Frame){frame, NULL, frame->child, function, return_address};
        frame->child = child;
    }
    child->calls++;
    frame = child;
}

static void on_block(unsigned cpu, void *data)
{
    Block *block = data;

    if (block->address != previous->end) {
        previous->taken++;
        if (previous->ending == CALL)
            enter(block->address, previous->end);
        else if (previous->ending == RETURN && frame->parent)
            frame = frame->parent;
    }
    block->count++;
    frame->cycles += block->n_instructions;
    n_instructions += block->n_instructions;
    previous = block;
}

static int misses(Cache cache, uint32_t line)
{
    uint32_t *set = cache[line % (CACHE_SIZE / LINE_SIZE / N_WAYS)], moved = line + 1;

    for (int way = 0; way < N_WAYS; way++) {
        uint32_t held = set[way];

        set[way] = moved;
        if (held == line + 1)
            return 0;
        moved = held;
    }
    return 1;
}

static void on_cached_block(unsigned cpu, void *data)
{
    Block *block = data;

    for (uint32_t line = block->address / LINE_SIZE; line <= (block->end - 1) / LINE_SIZE; line++)
        block->misses += misses(instruction_cache, line);
    on_block(cpu, data);
}

static void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *block)
{
    ((Block *)block)->misses += misses(data_cache, address / LINE_SIZE);
}

static Ending thumb_ending(const uint16_t *code, size_t size)
{
    if (size == 2 ? (code[0] & 0xff80) == 0x4780
                  : (code[0] & 0xf800) == 0xf000 && (code[1] & 0xd000) == 0xd000)
        return CALL;
    if (size == 2)
        return code[0] == 0x4770 || code[0] >> 8 == 0xbd ? RETURN : OTHER;
    return (code[0] == 0xe8bd && code[1] >> 15) || (code[0] == 0xf85d && code[1] >> 12 == 15)
               ? RETURN
               : OTHER;
}

static Ending riscv_ending(const uint16_t *code, size_t size)
{
    if (size == 2 ? (code[0] & 0xe003) == 0x2001 || (code[0] & 0xf07f) == 0x9002
                  : (code[0] & 0x77) == 0x67 && (code[0] & 0xf80))
        return CALL;
    return code[0] == 0x8082 || code[0] == 0x8067 ? RETURN : OTHER;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *tb)
{
    size_t n = qemu_plugin_tb_n_insns(tb);
    const struct qemu_plugin_insn *last = qemu_plugin_tb_get_insn(tb, n - 1);
    const uint16_t *code = qemu_plugin_insn_data(last);
    size_t size = qemu_plugin_insn_size(last);
    Block *block = malloc(sizeof *block);

    *block = (Block){qemu_plugin_tb_vaddr(tb), qemu_plugin_insn_vaddr(last) + size, n,
                     is_riscv ? riscv_ending(code, size) : thumb_ending(code, size)};
    qemu_plugin_register_vcpu_tb_exec_cb(tb, has_caches ? on_cached_block : on_block, 0, block);
    for (size_t i = 0; has_caches && i < n; i++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(tb, i), on_access, 0,
                                         READS_AND_WRITES, block);
}

static void on_exit_of_qemu(uint64_t id, void *data)
{
    printf("%" PRIu64 "\n", n_instructions);
}

/* What QEMU says of itself begins with the name of its target. */
int qemu_plugin_install(uint64_t id, const char *const *target, int argc, char **argv)
{
    is_riscv = strncmp(*target, "riscv", strlen("riscv")) == 0;
    has_caches = argc > 0;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_exit_of_qemu, NULL);
    return 0;
}
