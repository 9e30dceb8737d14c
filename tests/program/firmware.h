/* Builds small firmware from source text, so that each test shows what it is about. A name is
 * that of a file in the scratch folder, which is also the compile folder. */
#pragma once

#include "program/program.h"
#include "support.h"

#define GCC "arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -nostdlib -Wl,-e,0 "
#define CLANG "clang -fuse-ld=lld -nostdlib -static -Wl,-e,0 "
/* Where the code starts, with no vector table before it. */
#define AT_FLASH "-Wl,-Ttext=0x8000000 "

#define write_file(name, text) scratch_file(name, text, -1)
/* Runs a shell command in the scratch folder; it must succeed. The caller frees its output. */
char *shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define run_shell(...) g_free(shell(__VA_ARGS__))

FwpProgram *try_load(FwpImageKind kind, const char *const *names, GError **error);
FwpProgram *load(FwpImageKind kind, const char *const *names);
#define load_elf(...) load(FWP_IMAGE_ELF, ARGV(__VA_ARGS__))
#define load_map(...) load(FWP_IMAGE_MAP, ARGV(__VA_ARGS__))
/* Runs "@command -o firmware.elf" and loads that. */
FwpProgram *build(const char *format, ...) G_GNUC_PRINTF(1, 2);

guint count_functions(const FwpProgram *program, const char *name);
/* There must be exactly one. */
const FwpFunction *function_named(const FwpProgram *program, const char *name);
guint file_named(const FwpProgram *program, const char *name);
guint64 address_of(const FwpProgram *program, const char *symbol);
/* The name of the function whose body is there, or NULL. */
const char *name_at(const FwpProgram *program, guint64 address);

/* Takes *@error, which must be one line that holds @words. */
void assert_error_says(GError **error, const char *words);
