/* A QEMU plugin that keeps a profile like ours with one callback for each block: block counts,
 * taken branches, cycles and a call tree. It is the benchmark's baseline. Debian ships no header
 * for plugins, so what it uses is declared here. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct qemu_plugin_tb;
struct qemu_plugin_insn;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb,
                                          void (*callback)(unsigned, void *), int flags,
                                          void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *instruction);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *instruction);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *instruction);

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);
int qemu_plugin_version = 1;

typedef struct {
    uint32_t address, end, n_instructions;
    int ends_in_call;
    uint64_t count, taken;
} Block;

typedef struct Frame {
    struct Frame *parent, *child, *sibling;
    uint32_t function, return_address;
    uint64_t calls, cycles;
} Frame;

static Block no_block, *previous = &no_block;
static Frame root, *frame = &root;
static uint64_t n_instructions;
static int is_riscv;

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
        if (previous->ends_in_call)
            enter(block->address, previous->end);
        else if (block->address == frame->return_address && frame->parent)
            frame = frame->parent;
    }
    block->count++;
    frame->cycles += block->n_instructions;
    n_instructions += block->n_instructions;
    previous = block;
}

static int is_call(const uint16_t *code, size_t size)
{
    if (is_riscv && size == 2)
        return (code[0] & 0xe003) == 0x2001 || (code[0] & 0xf07f) == 0x9002;
    if (is_riscv)
        return (code[0] & 0x77) == 0x67 && (code[0] & 0xf80) != 0;
    return size == 2 ? (code[0] & 0xff80) == 0x4780
                     : (code[0] & 0xf800) == 0xf000 && (code[1] & 0xd000) == 0xd000;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *tb)
{
    size_t n = qemu_plugin_tb_n_insns(tb);
    const struct qemu_plugin_insn *last = qemu_plugin_tb_get_insn(tb, n - 1);
    const uint16_t *code = qemu_plugin_insn_data(last);
    size_t size = qemu_plugin_insn_size(last);
    Block *block = malloc(sizeof *block);

    *block = (Block){qemu_plugin_tb_vaddr(tb), qemu_plugin_insn_vaddr(last) + size, n,
                     is_call(code, size)};
    qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, 0, block);
}

static void on_exit_of_qemu(uint64_t id, void *data)
{
    printf("%" PRIu64 "\n", n_instructions);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    const char *const *target_name = info; /* its first member */

    is_riscv = strcmp(*target_name, "riscv32") == 0;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_exit_of_qemu, NULL);
    return 0;
}
