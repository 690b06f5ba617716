#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

enum {
    FIRST_ITEMS = 8,
    QUICK_BYTES = 1024 /* up to which malloc takes no lock */
};

void tr_out_of_memory(void) {
    fputs("toprope: out of memory\n", stderr);
    abort();
}

static void *checked(void *memory) {
    if (!memory)
        tr_out_of_memory();
    return memory;
}

void *tr_alloc(size_t count, size_t size) {
    return checked(calloc(TR_MAX(count, 1), size));
}

void *tr_realloc(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, TR_MAX(count, 1), size));
}

char *tr_strdup(const char *text) {
    return text ? checked(strdup(text)) : NULL;
}

void tr_free_variable(void *variable) {
    void *memory;
    memcpy(&memory, variable, sizeof memory);
    free(memory);
}

void tr_list_grow(void *items, size_t *capacity, size_t size) {
    char *first;
    memcpy(&first, items, sizeof first);
    *capacity = *capacity ? *capacity * 2 : TR_MAX(TR_MIN(FIRST_ITEMS, QUICK_BYTES / size), 1);
    first = tr_realloc(first, *capacity, size);
    memcpy(items, &first, sizeof first);
}

void tr_list_remove(void *items, size_t *count, const void *value, size_t size) {
    for (size_t i = 0; i < *count; i++) {
        char *item = (char *)items + i * size;
        if (memcmp(item, value, size) == 0) {
            memmove(item, item + size, (--*count - i) * size);
            return;
        }
    }
}
