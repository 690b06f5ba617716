/* Finds the operator behind an aclnn function among the installed vendors, and gives it their kernels. */
#include "project/installed.h"

#include "acl/aclnn/op_api.h"
#include "aclnn/opdev/op_errno.h"
#include "base/file.h"

#include "compile/sources.h"
#include "device/device_report.h"
#include "project/head_start.h"
#include "project/packed_kernel.h"
#include "toprope/frontend.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdatomic.h>
#include <string.h>

/* An operator that was found. The list only grows, and has no lock. */
typedef struct installed {
    const void *caller;
    tr_operator op;
    tr_kernel_provider kernels;
    struct installed *next;
} installed;

static installed *_Atomic found_so_far;

static void add_vendor(tr_strings *vendors, const char *parent, const char *name) {
    TR_AUTO_FREE char *folder = tr_format("%s/%s", parent, name), *real = tr_path_absolute(folder);
    if (*name && tr_file_is_folder(real) && !tr_strings_contain(vendors, real))
        tr_strings_add(vendors, "%s", real);
}

/* Those under <root>/vendors: in the order of config.ini, then the rest. */
static void add_vendors_under(tr_strings *vendors, const char *root) {
    TR_AUTO_FREE char *parent = tr_format("%s/vendors", root), *config = NULL;
    char *order =
        tr_source_read(parent, "config.ini", &config) == TR_OK ? strstr(config, "load_priority=") : NULL;
    if (order) {
        order += strlen("load_priority=");
        order[strcspn(order, "\r\n")] = '\0';
    }
    while (order)
        add_vendor(vendors, parent, strsep(&order, ", "));
    TR_AUTO_STRINGS names = {0};
    tr_folder_list(parent, &names);
    for (size_t i = 0; i < names.count; i++)
        add_vendor(vendors, parent, names.items[i]);
}

static tr_strings list_vendors(const void *caller) {
    tr_strings vendors = {0};
    Dl_info library;
    if (dladdr(caller, &library) && library.dli_fname) {
        TR_AUTO_FREE char *real = tr_path_absolute(library.dli_fname), *folder = tr_path_parent(real);
        if (tr_ends_with(folder, "/op_api/lib"))
            add_vendor(&vendors, folder, "../..");
    }
    TR_AUTO_FREE char *custom = tr_strdup(getenv("ASCEND_CUSTOM_OPP_PATH"));
    for (char *rest = custom, *entry; (entry = strsep(&rest, ":"));) {
        if (*entry) {
            add_vendor(&vendors, entry, ".");
            add_vendors_under(&vendors, entry);
        }
    }
    if (getenv("ASCEND_OPP_PATH"))
        add_vendors_under(&vendors, getenv("ASCEND_OPP_PATH"));
    return vendors;
}

static void *find_symbol(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY);
    return handle ? dlsym(handle, name) : NULL;
}

void *tr_frontend_find_aclnn(const char *name) {
    TR_AUTO_STRINGS vendors = list_vendors(NULL);
    for (size_t i = 0; i < vendors.count; i++) {
        TR_AUTO_FREE char *library = tr_format("%s/op_api/lib/libcust_opapi.so", vendors.items[i]);
        void *function = find_symbol(library, name);
        if (function)
            return function;
    }
    void *function = find_symbol("libcust_opapi.so", name);
    return function ? function : find_symbol("libopapi.so", name);
}

/* The first path below `vendor` that matches, which the caller frees; or NULL. */
static char *first_match(const char *vendor, const char *pattern) {
    TR_AUTO_TEXT escaped = {0};
    for (const char *letter = vendor; *letter; letter++)
        tr_text_add(&escaped, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
    tr_text_add(&escaped, "/" TR_VENDOR_CORE_FOLDER "/%s", pattern);
    glob_t matches;
    char *path = glob(escaped.data, 0, NULL, &matches) == 0 ? tr_strdup(matches.gl_pathv[0]) : NULL;
    globfree(&matches);
    return path;
}

static char *sources_for(const char *vendor, const tr_operator *op, const tr_soc *soc, const char *unit) {
    TR_AUTO_FREE char *pattern = tr_format("kernel/%s/%s/src", unit, tr_operator_kernel_file(op, soc));
    return first_match(vendor, pattern);
}

/* Leaves the operator configured for the chips that the package was built for, so that one of those is used.
 */
static void keep_built_units(const char *vendor, tr_operator *op) {
    size_t count = op->def.compute_unit_count, kept = 0;
    const char **units = tr_host_keep(NULL, count * sizeof *units);
    tr_operator_def *overrides = tr_host_keep(NULL, count * sizeof *overrides);
    for (size_t i = 0; i < count; i++) {
        const tr_soc *soc;
        TR_AUTO_FREE char *sources = tr_soc_find(op->def.compute_units[i], &soc) == TR_OK
                                         ? sources_for(vendor, op, soc, soc->architecture->compute_unit)
                                         : NULL;
        if (sources) {
            units[kept] = op->def.compute_units[i];
            overrides[kept++] = op->def.unit_overrides[i];
        }
    }
    if (kept) {
        op->def.compute_units = units;
        op->def.unit_overrides = overrides;
        op->def.compute_unit_count = kept;
    }
}

/* A card finds no kernel in a package that was built for other chips. With no chip chosen, one of those is
 * used.
 */
static tr_status require_chosen_chip(const char *vendor, const tr_operator *op) {
    const tr_settings *settings = &tr_device_current()->settings;
    const tr_soc *soc = tr_operator_soc(op, settings);
    const char *unit = soc->architecture->compute_unit;
    TR_AUTO_FREE char *own = sources_for(vendor, op, soc, unit), *other = sources_for(vendor, op, soc, "*");
    if (!settings->soc || own || (!other && tr_operator_configured_for(op, soc)))
        return TR_OK;
    return tr_fail(
        TR_BAD_INPUT,
        "%s has no kernel of %s for %s. Configure the operator for %s, and build its package for that",
        vendor, op->def.type, soc->name, unit);
}

static tr_status find_sources(const char *vendor, const tr_operator *op, char **sources) {
    const tr_soc *soc = tr_operator_soc(op, &tr_device_current()->settings);
    if ((*sources = sources_for(vendor, op, soc, soc->architecture->compute_unit)) ||
        (*sources = sources_for(vendor, op, soc, "*")) || (*sources = first_match(vendor, "*_impl/dynamic")))
        return TR_OK;
    return tr_fail(TR_BAD_INPUT, "%s has no kernel sources for %s; build its package with Toprope", vendor,
                   op->def.type);
}

/* A kernel that does not compile fails the run even where the program ignores the error. */
static tr_status find_kernel(void *context, const tr_operator *op, const tr_kernel_variant *variant,
                             tr_kernel *kernel) {
    const tr_kernel_provider *kernels = context;
    tr_status status = kernels->find(kernels->context, op, variant, kernel);
    if (status != TR_OK)
        tr_device_report_conclude(tr_device_current(), status);
    return status;
}

static tr_status adopt(const char *vendor, const tr_operator *op, const void *caller,
                       const tr_operator **adopted) {
    installed *node =
        tr_host_keep(&(installed){.caller = caller, .op = *op, .next = found_so_far}, sizeof *node);
    TR_AUTO_FREE char *sources = NULL;
    keep_built_units(vendor, &node->op);
    TR_TRY(require_chosen_chip(vendor, &node->op));
    TR_TRY(find_sources(vendor, &node->op, &sources));
    tr_kernels *kernels = tr_packed_kernel_open(sources);
    tr_kernels_watch(kernels, tr_head_start_note);
    node->kernels = tr_kernels_provider(kernels);
    node->op.provider = (tr_kernel_provider){&node->kernels, find_kernel};
    while (!atomic_compare_exchange_weak(&found_so_far, &node->next, node))
        continue;
    *adopted = &node->op;
    return TR_OK;
}

static const tr_operator *operator_of(const tr_host_library *library, const char *type) {
    for (size_t i = 0; i < library->operator_count; i++)
        if (strcmp(library->operators[i].def.type, type) == 0)
            return &library->operators[i];
    return NULL;
}

static tr_status search(const tr_strings *vendors, const tr_api_call *call, const tr_operator **op) {
    TR_AUTO_FREE char *trouble = NULL; /* a broken vendor must not hide the ones after it */
    tr_status status = TR_OK;          /* nor must one that has the operator only for other chips */
    for (size_t i = 0; i < vendors->count; i++) {
        const tr_host_library *library;
        TR_AUTO_FREE char *path = first_match(vendors->items[i], "op_tiling/liboptiling.so");
        if (!path && !(path = first_match(vendors->items[i], "op_tiling/lib/linux/*/*.so")))
            continue;
        if (tr_host_library_open(path, &library) != TR_OK)
            trouble = trouble ? trouble : tr_format(" (%s)", tr_error_message());
        else if (operator_of(library, call->type) &&
                 (status = adopt(vendors->items[i], operator_of(library, call->type), call->caller, op)) ==
                     TR_OK)
            return TR_OK;
    }
    TR_TRY(status);
    return tr_fail(TR_BAD_INPUT,
                   "no installed vendor has the operator %s%s. Install its package, and source the "
                   "vendor's bin/set_env.bash or set ASCEND_OPP_PATH",
                   call->type, trouble ? trouble : "");
}

static tr_status find_installed(const tr_api_call *call, const tr_operator **op) {
    for (const installed *node = found_so_far; node; node = node->next) {
        *op = &node->op;
        if (node->caller == call->caller && strcmp(node->op.def.type, call->type) == 0)
            return TR_OK;
    }
    TR_AUTO_STRINGS vendors = list_vendors(call->caller);
    return search(&vendors, call, op);
}

int32_t tr_api_launch(struct aclOpExecutor *executor, const tr_api_call *call) {
    const tr_api_caller *caller = tr_api_current_caller();
    const tr_operator *op = caller ? operator_of(caller->op->library, call->type) : NULL;
    if (caller && caller->probing)
        return ACLNN_SUCCESS;
    if (op) {
        /* Under test, call and Python, a layer's launches get their kernels from the same project. */
        tr_operator sibling = *op;
        sibling.provider = caller->op->provider;
        return tr_api_add_launch(executor, &sibling, call);
    }
    if (find_installed(call, &op) != TR_OK)
        return tr_api_failure(ACLNN_ERR_INNER_FIND_KERNEL_ERROR);
    return tr_api_add_launch(executor, op, call);
}

int32_t tr_api_prepare(const tr_api_call *call, uint64_t *workspace_bytes, struct aclOpExecutor **executor) {
    if (!workspace_bytes || !executor)
        return tr_api_fail(ACLNN_ERR_PARAM_NULLPTR,
                           "workspaceSize or executor of aclnn%sGetWorkspaceSize is null", call->type);
    struct aclOpExecutor *made = tr_api_executor_create();
    return made ? tr_api_hand_over(made, tr_api_launch(made, call), workspace_bytes, executor)
                : ACLNN_ERR_INNER_CREATE_EXECUTOR;
}
