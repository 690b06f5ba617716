/* printf and DumpTensor. As on the chip, each core has a buffer for them, and what does not fit is dropped.
 */
#include "base/dtype.h"
#include "base/file.h"
#include "base/translate.h"
#include "sim/machine/bounds.h"
#include "sim/machine/run.h"

#include <inttypes.h>
#include <string.h>

enum {
    PRINT_BUFFER_BYTES = 1 << 20,
    /* What any call, and a dump besides, takes of it beyond its text or its elements. Both are guesses. */
    RECORD_HEAD_BYTES = 8,
    DUMP_HEAD_BYTES = 24
};

/* Blocks that share a core of the chip share its buffer. */
static uint64_t launch_limit(const tr_run *run) {
    return (uint64_t)run->plan.physical_blocks * tr_plan_cores_per_block(&run->plan) * PRINT_BUFFER_BYTES;
}

/* Host code, which has no core, prints freely. */
static bool is_full(tr_core *core) {
    if (core)
        tr_core_leave_attempt(core); /* what is printed cannot be undone */
    return core && core->printed_bytes > PRINT_BUFFER_BYTES;
}

static bool take_room(tr_core *core, uint64_t bytes) {
    if (!core)
        return true;
    tr_run *run = core->run;
    bytes += RECORD_HEAD_BYTES;
    core->printed_bytes += bytes;
    if (!is_full(core) &&
        (core->is_failing || atomic_fetch_add(&run->printed_bytes, bytes) + bytes <= launch_limit(run)))
        return true;
    core->printed_bytes = PRINT_BUFFER_BYTES + 1;
    if (!atomic_exchange(&run->has_cut_output, true)) {
        tr_say(
            stdout,
            "\n[toprope: the output of kernel %s is cut here: as on a card, a core prints at most 1 MiB in a "
            "launch]\n",
            run->plan.launch->kernel.name);
        fflush(stdout);
    }
    return false;
}

static void show(tr_text *text) {
    fwrite(text->data ? text->data : "", 1, text->length, stdout);
    fflush(stdout);
    free(text->data);
}

static void show_if_room(tr_text *text) {
    if (take_room(tr_current_core, text->length))
        show(text);
    else
        free(text->data);
}

void tr_kernel_begin_failure(void) {
    tr_core *core = tr_current_core;
    if (core) {
        core->printed_bytes = 0;
        core->is_failing = true;
    }
}

int tr_kernel_printf(const char *format, ...) {
    if (is_full(tr_current_core))
        return 0;
    va_list arguments;
    va_start(arguments, format);
    int length;
    if (tr_current_core) {
        char *formatted = tr_vformat(format, arguments);
        length = (int)strlen(formatted);
        show_if_room(&(tr_text){.data = formatted, .length = (size_t)length});
    } else {
        length = vprintf(format, arguments);
    }
    va_end(arguments);
    return length;
}

/* The argument's own kind decides its width, and is converted if the conversion asks for the other kind of
 * number. */
static void add_converted(tr_text *text, const char *flags, char conversion,
                          const tr_print_argument *argument) {
    bool real = argument->kind == 'f';
    bool wants_integer = strchr("diuxXo", conversion);
    TR_AUTO_FREE char *format = tr_format("%%%s%s%c", flags, wants_integer ? "ll" : "", conversion);
    if (wants_integer)
        tr_text_add(text, format, real ? (long long)argument->real : (long long)argument->integer);
    else if (strchr("fFeEgGaA", conversion))
        tr_text_add(text, format, real ? argument->real : (double)argument->integer);
    else if (conversion == 'c')
        tr_text_add(text, format, (int)argument->integer);
    else if (conversion == 's' && argument->kind == 's' && argument->pointer)
        tr_text_add(text, format, (const char *)argument->pointer);
    else
        tr_text_add(text, "%p", (const void *)argument->pointer);
}

void tr_kernel_print(const char *format, const tr_print_argument *arguments, uint32_t count) {
    if (is_full(tr_current_core))
        return;
    tr_text text = {0};
    for (const char *percent; (percent = strchr(format, '%'));) {
        tr_text_add_bytes(&text, format, (size_t)(percent - format));
        size_t flag_count = strspn(percent + 1, "-+ #0123456789.");
        const char *conversion = percent + 1 + flag_count + strspn(percent + 1 + flag_count, "hlzjtL");
        format = conversion + (*conversion != '\0');
        TR_AUTO_FREE char *flags = strndup(percent + 1, flag_count);
        if (*conversion == '%') {
            tr_text_add(&text, "%%");
        } else if (count && *conversion && strchr("diuxXofFeEgGaAcsp", *conversion)) {
            add_converted(&text, flags, *conversion, arguments++);
            count--;
        } else {
            tr_text_add_bytes(&text, percent, (size_t)(format - percent));
        }
    }
    tr_text_add(&text, "%s", format);
    show_if_room(&text);
}

void tr_kernel_dump(const tr_operand *tensor, uint32_t tag, uint64_t count, uint64_t row, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (core->foreign_memories >> tensor->memory & 1 || is_full(core))
        return;
    core->hooks.flush(core);
    uint64_t bytes =
        tensor->memory == TR_MEMORY_GM ? tr_bounds_global_bytes(core, tensor->address) : tensor->bytes;
    uint64_t shown = TR_MIN(count, bytes * 8 / tr_dtype_bits(tensor->dtype));
    if (!take_room(core, DUMP_HEAD_BYTES + tr_dtype_bytes(tensor->dtype, shown)))
        return;
    tr_text text = {0};
    TR_AUTO_FREE char *name = tr_core_name(core);
    tr_text_add(&text, "DumpTensor: desc=%u, data_type=%s, position=%s, %s\n", tag,
                tr_dtype_name(tensor->dtype), tr_memory_name(tensor->memory), name);
    for (uint64_t i = 0; i < shown; i++) {
        bool ends_row = (row && (i + 1) % row == 0) || i + 1 == shown;
        tr_text_add(&text, "%.*g%s", tr_dtype_is_floating(tensor->dtype) ? 7 : 20,
                    tr_dtype_load(tensor->dtype, tensor->address, i), ends_row ? "\n" : ", ");
    }
    if (shown < count)
        tr_text_add(&text, "(%" PRIu64 " more were asked for, past the tensor's end)\n", count - shown);
    show(&text);
}
