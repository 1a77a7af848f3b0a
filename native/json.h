/* JSON on standard output, in ASCII, which reads the same under every console code page. */
#pragma once

static inline const char *truth(int value) { return value ? "true" : "false"; }

static inline void print_field(const char *before, const wchar_t *text) {
    printf("%s\"", before);
    for (; *text; text++) {
        if (*text >= 0x20 && *text < 0x7F && *text != L'"' && *text != L'\\') putchar(*text);
        else printf("\\u%04x", *text);
    }
    putchar('"');
}
