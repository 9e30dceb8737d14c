#include "tokens.h"

static void advance(FwpTokens *tokens, gsize length)
{
    for (; length > 0 && *tokens->rest; length--)
        tokens->line += *tokens->rest++ == '\n';
}

static void skip_blanks(FwpTokens *tokens)
{
    for (;;) {
        const char *at = tokens->rest;

        if (g_unichar_isspace(g_utf8_get_char(at))) {
            advance(tokens, g_utf8_next_char(at) - at);
        } else if (at[0] == '/' && at[1] == '/') {
            advance(tokens, strcspn(at, "\r\n"));
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");

            advance(tokens, end ? (gsize)(end + 2 - at) : G_MAXSIZE);
        } else {
            return;
        }
    }
}

static void read_string(FwpTokens *tokens)
{
    for (advance(tokens, 1); *tokens->rest && *tokens->rest != '"'; advance(tokens, 1)) {
        if (tokens->rest[0] == '\\' && (tokens->rest[1] == '"' || tokens->rest[1] == '\\'))
            advance(tokens, 1);
        g_string_append_c(tokens->text, *tokens->rest);
    }
    advance(tokens, 1);
}

static gsize measure_sign(const char *at)
{
    static const char *const pairs[] = {"->", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||"};

    for (guint i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (at[0] == pairs[i][0] && at[1] == pairs[i][1])
            return 2;
    return g_utf8_next_char(at) - at;
}

void fwp_tokens_next(FwpTokens *tokens)
{
    gsize length = 0;

    skip_blanks(tokens);
    g_string_truncate(tokens->text, 0);
    while (g_ascii_isalnum(tokens->rest[length]) || tokens->rest[length] == '_')
        length++;
    if (!*tokens->rest) {
        tokens->kind = FWP_TOKEN_END;
    } else if (*tokens->rest == '"') {
        tokens->kind = FWP_TOKEN_STRING;
        read_string(tokens);
    } else {
        tokens->kind = length ? FWP_TOKEN_WORD : FWP_TOKEN_SIGN;
        length = length ? length : measure_sign(tokens->rest);
        g_string_append_len(tokens->text, tokens->rest, (gssize)length);
        advance(tokens, length);
    }
}

FwpTokens fwp_tokens_start(const char *text)
{
    FwpTokens tokens = {FWP_TOKEN_END, g_string_new(NULL), 1, text};

    fwp_tokens_next(&tokens);
    return tokens;
}

void fwp_tokens_clear(FwpTokens *tokens)
{
    g_string_free(tokens->text, TRUE);
}

gboolean fwp_tokens_is(const FwpTokens *tokens, const char *text)
{
    return tokens->kind != FWP_TOKEN_STRING && g_str_equal(tokens->text->str, text);
}

gboolean fwp_tokens_accept(FwpTokens *tokens, const char *text)
{
    if (!fwp_tokens_is(tokens, text))
        return FALSE;
    fwp_tokens_next(tokens);
    return TRUE;
}

char *fwp_tokens_take(FwpTokens *tokens)
{
    char *text = g_strdup(tokens->text->str);

    fwp_tokens_next(tokens);
    return text;
}
