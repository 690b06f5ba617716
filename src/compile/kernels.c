#include "compile/kernels.h"

#include "base/file.h"
#include "base/log.h"
#include "compile/compiler.h"
#include "compile/kernel_build.h"
#include "compile/kernel_glue.h"
#include "operator/host_call.h"
#include "operator/template_key.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

/* A variant that was loaded. Its code stays for good, as findings and profiles point into it. */
typedef struct loaded {
    const char *type;
    tr_kernel_variant variant;
    tr_kernel kernel;
    struct loaded *next;
} loaded;

struct tr_kernels {
    char *root, *folder;
    tr_flag_finder *find_flags;
    tr_strings flags;
    const char *file;
    void (*note)(const tr_operator *, const tr_kernel_variant *);

    /* Only grows, and has no lock: threads that miss at once each add the same kernel. */
    loaded *_Atomic variants;
};

tr_kernels *tr_kernels_create(const char *root, const char *folder, tr_flag_finder *find_flags,
                              const tr_strings *flags) {
    tr_kernels *kernels = tr_alloc(1, sizeof *kernels);
    *kernels = (tr_kernels){tr_path_absolute(root), tr_strdup(folder), find_flags};
    tr_strings_extend(&kernels->flags, flags, 0);
    return kernels;
}

void tr_kernels_free(tr_kernels *kernels) {
    if (!kernels)
        return;
    for (loaded *node = kernels->variants, *next; node; node = next) {
        next = node->next;
        free(node);
    }
    tr_strings_free(&kernels->flags);
    free(kernels->root);
    free(kernels->folder);
    free(kernels);
}

void tr_kernels_choose_file(tr_kernels *kernels, const char *file) {
    kernels->file = file;
}

void tr_kernels_watch(tr_kernels *kernels, void (*note)(const tr_operator *, const tr_kernel_variant *)) {
    kernels->note = note;
}

/* Macros, include paths and leave to narrow. The rest steers the vendor's compiler. */
static void keep_portable_flags(const tr_strings *given, tr_strings *kept) {
    for (size_t i = 0; i < given->count; i++) {
        const char *flag = given->items[i], *next = i + 1 < given->count ? given->items[i + 1] : "";
        if (flag[0] == '-' && flag[1] && strchr("DUI", flag[1]))
            tr_strings_add(kept, "%s%s", flag, flag[2] ? "" : next);
        else if (tr_starts_with(flag, "-include"))
            TR_STRINGS_ADD_ALL(kept, "-include", flag[strlen("-include")] ? flag + strlen("-include") : next);
        else if (tr_is_one_of(flag, "-Wno-narrowing -Wno-c++11-narrowing -w"))
            tr_strings_add(kept, "-Wno-narrowing");
    }
}

/* `flags` must outlive `build`. */
static tr_status start(const tr_kernels *kernels, const tr_operator *op, const tr_kernel_variant *variant,
                       tr_strings *flags, tr_kernel_build *build) {
    *build = (tr_kernel_build){kernels->root, kernels->folder, kernels->file, op, variant, flags};
    TR_AUTO_STRINGS found = {0};
    if (kernels->find_flags)
        TR_TRY(kernels->find_flags(kernels->root, op, variant->soc, &found));
    keep_portable_flags(&found, flags);
    keep_portable_flags(&kernels->flags, flags);
    return tr_kernel_build_start(build);
}

#define AUTO_BUILD __attribute__((cleanup(tr_kernel_build_free))) tr_kernel_build

static tr_kernel_variant for_packing(const tr_operator *op, tr_kernel_variant variant) {
    variant.is_portable = true;
    if (tr_template_declaration(op) && !tr_template_selects(op, variant.tiling_key))
        variant.tiling_key = tr_template_first_key(op);
    return variant;
}

tr_status tr_kernels_build(tr_kernels *kernels, const tr_operator *op, const tr_kernel_variant *variant,
                           char **path) {
    tr_kernel_variant chosen = for_packing(op, *variant);
    TR_AUTO_STRINGS flags = {0};
    AUTO_BUILD build = {0};
    TR_TRY(start(kernels, op, &chosen, &flags, &build));
    return tr_kernel_build_finish(&build, path);
}

static tr_status list_files(const tr_kernels *kernels, const tr_operator *op, tr_kernel_variant variant,
                            tr_strings *files, tr_strings *reading_flags) {
    TR_AUTO_STRINGS flags = {0};
    AUTO_BUILD build = {0};
    TR_TRY(start(kernels, op, &variant, &flags, &build));
    for (size_t i = 0; i < build.files.count; i++) {
        const char *name = build.files.items[i];
        TR_AUTO_FREE char *path = *name == '/' ? tr_strdup(name) : tr_format("%s/%s", kernels->root, name);
        if (!tr_strings_contain(files, path))
            tr_strings_add(files, "%s", path);
    }
    return reading_flags ? tr_kernel_build_add_reading_flags(&build, reading_flags) : TR_OK;
}

tr_status tr_kernels_list_files(tr_kernels *kernels, const tr_operator *op, const tr_soc *soc,
                                tr_strings *files) {
    for (size_t i = 0; i < op->combination_count; i++)
        if (op->combination_families[i] & soc->architecture->family)
            TR_TRY(list_files(kernels, op, for_packing(op, (tr_kernel_variant){.soc = soc, .combination = i}),
                              files, NULL));
    return TR_OK;
}

tr_status tr_kernels_reading(tr_kernels *kernels, const tr_operator *op, const tr_soc *soc, tr_strings *flags,
                             tr_strings *files) {
    tr_kernel_variant variant = {.soc = soc};
    while (variant.combination < op->combination_count &&
           !(op->combination_families[variant.combination] & soc->architecture->family))
        variant.combination++;
    if (variant.combination == op->combination_count)
        return tr_fail(TR_BAD_INPUT, "%s is not registered for %s", op->def.type, soc->name);
    tr_compiler_add_kernel_flags(flags);
    return list_files(kernels, op, for_packing(op, variant), files, flags);
}

static bool is_loaded(const tr_kernels *kernels, tr_kernel_entry *entry) {
    const loaded *node = kernels->variants;
    while (node && node->kernel.entry != entry)
        node = node->next;
    return node;
}

static tr_status load(const tr_kernels *kernels, const tr_operator *op, const tr_kernel_variant *variant,
                      tr_kernel *kernel) {
    TR_AUTO_STRINGS flags = {0};
    TR_AUTO_FREE char *path = NULL;
    AUTO_BUILD build = {0};
    TR_TRY(start(kernels, op, variant, &flags, &build));
    TR_TRY(tr_kernel_build_finish(&build, &path));
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    tr_kernel_entry *entry = library ? dlsym(library, TR_GLUE_ENTRY) : NULL;
    const void *(*origin)(void) = entry ? dlsym(library, TR_GLUE_ORIGIN) : NULL;
    if (!origin)
        return tr_fail(TR_INTERNAL, "cannot load the kernel of %s: %s", op->def.type, dlerror());
    const char *warnings = dlsym(library, TR_BUILT_WARNINGS);
    if (warnings && !is_loaded(kernels, entry))
        tr_log("in %s:\n%s", build.what, warnings);
    *kernel = (tr_kernel){tr_host_keep(build.entry, strlen(build.entry)), entry, origin()};
    return tr_target_of(variant->backend) ? tr_kernel_build_for_target(&build, &kernel->device_function)
                                          : TR_OK;
}

static bool serves(const loaded *node, const tr_operator *op, const tr_kernel_variant *variant) {
    const tr_kernel_variant *own = &node->variant;
    return node->type == op->def.type && own->soc->architecture == variant->soc->architecture &&
           own->backend == variant->backend && own->debug == variant->debug &&
           own->is_metered == variant->is_metered && own->combination == variant->combination &&
           own->tiling_key == variant->tiling_key;
}

static tr_status find(void *context, const tr_operator *op, const tr_kernel_variant *variant,
                      tr_kernel *kernel) {
    tr_kernels *kernels = context;
    loaded *node = kernels->variants;
    while (node && !serves(node, op, variant))
        node = node->next;
    if (!node) {
        loaded fresh = {.type = op->def.type, .variant = *variant, .next = kernels->variants};
        TR_TRY(load(kernels, op, variant, &fresh.kernel));
        if (kernels->note)
            kernels->note(op, variant);
        node = memcpy(tr_alloc(1, sizeof fresh), &fresh, sizeof fresh);
        while (!atomic_compare_exchange_weak(&kernels->variants, &node->next, node))
            continue;
    }
    *kernel = node->kernel;
    return TR_OK;
}

tr_kernel_provider tr_kernels_provider(tr_kernels *kernels) {
    return (tr_kernel_provider){kernels, find};
}
