/* C-like text as tokens, for ORTI files and for the expressions in them. */
#pragma once

#include <glib.h>

typedef enum {
    FWP_TOKEN_END,
    FWP_TOKEN_WORD, /* a name or a number */
    FWP_TOKEN_STRING,
    FWP_TOKEN_SIGN,
} FwpTokenKind;

/* The current token, and the text after it, which stays the caller's. */
typedef struct {
    FwpTokenKind kind;
    GString *text; /* a string's is without its quotes */
    guint line;
    const char *rest;
} FwpTokens;

FwpTokens fwp_tokens_start(const char *text);
void fwp_tokens_clear(FwpTokens *tokens);
void fwp_tokens_next(FwpTokens *tokens);

/* Whether the current token is the word or sign @text; fwp_tokens_accept() then passes it. */
gboolean fwp_tokens_is(const FwpTokens *tokens, const char *text);
gboolean fwp_tokens_accept(FwpTokens *tokens, const char *text);
/* Passes the current token. The caller frees its text. */
char *fwp_tokens_take(FwpTokens *tokens);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwpTokens, fwp_tokens_clear)
