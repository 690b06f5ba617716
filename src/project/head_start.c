#include "project/head_start.h"

#include "base/install.h"
#include "compile/cache.h"
#include "device/backend.h"
#include "device/device.h"
#include "project/packed_kernel.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MOST_KEYS = 4 /* of one combination */
};

static char *hint_name(const tr_operator *op, const tr_soc *soc, size_t combination) {
    return tr_format("keys:%s:%s:%zu", op->def.type, soc->architecture->compute_unit, combination);
}

void tr_head_start_note(const tr_operator *op, const tr_kernel_variant *variant) {
    TR_AUTO_FREE char *name = hint_name(op, variant->soc, variant->combination), *hint = tr_cache_hint(name),
                      *key = tr_format("%" PRIu64, variant->tiling_key);
    if (tr_is_one_of(key, hint))
        return;
    TR_AUTO_STRINGS keys = tr_split(hint, " ");
    TR_AUTO_TEXT latest = {0};
    for (size_t i = keys.count - TR_MIN(keys.count, MOST_KEYS - 1); i < keys.count; i++)
        tr_text_add(&latest, "%s ", keys.items[i]);
    tr_text_add(&latest, "%s", key);
    tr_cache_set_hint(name, latest.data);
}

/* Nobody must wait for its output, and one builder at a time is enough. */
static void step_aside(void) {
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    const char *home = getenv("HOME");
    flock(open(home ? home : "/", O_RDONLY | O_CLOEXEC), LOCK_EX);
}

void tr_head_start(const char *sources, const tr_operator *op, const tr_soc *soc, size_t combination) {
    const tr_settings *settings = &tr_device_current()->settings;
    TR_AUTO_FREE char *name = hint_name(op, soc, combination), *hint = tr_cache_hint(name);
    TR_AUTO_STRINGS keys = tr_split(hint, " ");
    if (!keys.count || tr_host_cpus() < 2 || tr_settings_backend(settings) != tr_backends[0] || fork() != 0)
        return;
    step_aside();
    tr_kernel_provider kernels = tr_kernels_provider(tr_packed_kernel_open(sources));
    for (size_t i = 0; i < keys.count; i++) {
        tr_kernel_variant variant = {soc,
                                     tr_backends[0],
                                     settings->debug,
                                     combination,
                                     strtoull(keys.items[i], NULL, 10),
                                     .is_metered = tr_settings_meter(settings)};
        kernels.find(kernels.context, op, &variant, &(tr_kernel){0});
    }
    _exit(EXIT_SUCCESS);
}
