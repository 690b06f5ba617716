#include "project/package.h"

#include "base/file.h"
#include "base/install.h"
#include "base/process.h"
#include "base/receipts.h"
#include "base/text_files.h"
#include "compile/cache.h"
#include "compile/host_build.h"
#include "compile/sources.h"
#include "operator/template_key.h"
#include "project/aclnn_source.h"
#include "project/installed.h"
#include "project/kernel_flags.h"
#include "project/packed_kernel.h"
#include "project/project.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_ARCHIVE_BYTES = 1 << 30
};

/* It becomes a folder's name and a word of a script. */
static tr_status check_vendor(const char *name) {
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    if (!*name || *name == '.' || *name == '-' || name[strspn(name, allowed)])
        return tr_fail(TR_BAD_INPUT,
                       "a vendor's name has letters, digits, '_', '-' and '.', and cannot be '%s'", name);
    return TR_OK;
}

static tr_status write_installer(const char *vendor, const char *archive, const char *installer) {
    TR_AUTO_FREE char *script = tr_format("%s/share/toprope/installer.sh", tr_install_prefix());
    TR_AUTO_TEXT contents = {0};
    tr_text_add(&contents, "#!/bin/sh\nvendor=%s\n", vendor);
    tr_status status = tr_file_read(script, MAX_ARCHIVE_BYTES, &contents);
    if (status == TR_OK)
        status = tr_file_read(archive, MAX_ARCHIVE_BYTES, &contents);
    if (status == TR_OK)
        status = tr_file_write(installer, contents.data, contents.length);
    struct stat file;
    if (status == TR_OK && stat(installer, &file) == 0 && S_ISREG(file.st_mode))
        chmod(installer, file.st_mode | (file.st_mode & 0444) >> 2);
    return status;
}

static tr_status pack(const char *tree, const char *scratch, const char *installer) {
    TR_AUTO_FREE char *archive = tr_format("%s/tree.tar.gz", scratch);
    char *const command[] = {"tar", "--sort=name", "--owner=0", "--group=0", "-czf", archive, ".", NULL};
    tr_process tar = {.arguments = command, .folder = tree, .capture = TR_CAPTURE_BOTH};
    tr_status status = tr_process_run(&tar);
    TR_AUTO_FREE char *printed = tar.output.data;
    TR_TRY(status);
    if (tar.exit_code != 0)
        return tr_fail(TR_INTERNAL, "tar failed: %s", printed);
    return write_installer(tr_path_name(tree), archive, installer);
}

tr_status tr_package_tree(const char *tree, const char *installer) {
    TR_AUTO_FREE char *real = tr_path_absolute(tree);
    TR_AUTO_REMOVE char *scratch = NULL;
    TR_TRY(check_vendor(tr_path_name(real)));
    TR_TRY(tr_folder_create_temporary(NULL, &scratch));
    return pack(real, scratch, installer);
}

static tr_status place(const char *from, const char *folder, const char *name) {
    TR_AUTO_FREE char *to = tr_format("%s/%s", folder, name), *parent = tr_path_parent(to);
    TR_TRY(tr_folder_create(parent));
    return tr_file_copy(from, to);
}

static tr_status place_aclnn_headers(const char *root, const char *folder, const char *to) {
    TR_AUTO_STRINGS paths = {0};
    TR_TRY(tr_sources_list(root, folder, true, &paths));
    for (size_t i = 0; i < paths.count; i++) {
        TR_AUTO_FREE char *from = tr_format("%s/%s", root, paths.items[i]);
        if (tr_starts_with(tr_path_name(from), "aclnn") && tr_is_one_of(strrchr(from, '.'), ".h .hpp"))
            TR_TRY(place(from, to, paths.items[i] + strlen(folder) + 1));
    }
    return TR_OK;
}

static tr_status add_generated_functions(const tr_operator *op, const char *include, tr_strings *sources) {
    TR_AUTO_FREE char *text = tr_aclnn_source(op), *path = NULL;
    TR_TRY(tr_cache_text(text, ".cpp", &path));
    tr_strings_add(sources, "%s", path);
    return tr_aclnn_header_write(op, include);
}

static tr_status place_api(const tr_project *project, const char *tree) {
    const tr_project_parts *parts = tr_project_parts_of(project);
    TR_AUTO_FREE char *include = tr_format("%s/op_api/include", tree), *library = NULL;
    size_t count;
    const tr_operator *operators = tr_project_operators(project, &count);
    TR_AUTO_STRINGS sources = {0};
    tr_strings_extend(&sources, &parts->api_sources, 0);
    tr_status status = tr_folder_create(include);
    if (status == TR_OK && parts->api_folder)
        status = place_aclnn_headers(parts->root, parts->api_folder, include);
    for (size_t i = 0; status == TR_OK && i < count; i++)
        if (!operators[i].api)
            status = add_generated_functions(&operators[i], include, &sources);
    if (status == TR_OK)
        status = tr_host_build(TR_PART_OP_API, parts->root, parts->api_folder ? parts->api_folder : "op_host",
                               &sources, &parts->flags, &library);
    return status == TR_OK ? place(library, tree, "op_api/lib/libcust_opapi.so") : status;
}

static tr_status place_binaries(tr_kernels *kernels, const tr_operator *op, const tr_soc *soc,
                                const char *folder) {
    for (size_t i = 0; i < op->combination_count; i++) {
        TR_AUTO_FREE char *binary = NULL, *name = tr_format("%s_%zu.o", op->def.type, i);
        if (!(op->combination_families[i] & soc->architecture->family))
            continue;
        TR_TRY(tr_kernels_build(kernels, op, &(tr_kernel_variant){.soc = soc, .combination = i}, &binary));
        TR_TRY(place(binary, folder, name));
    }
    return TR_OK;
}

static tr_status build_for_here(tr_kernels *kernels, const tr_operator *op, const tr_soc *soc) {
    tr_kernel_provider provider = tr_kernels_provider(kernels);
    bool is_first = !tr_template_declaration(op);
    for (size_t i = 0; i < op->combination_count; i++) {
        tr_kernel_variant variant = {soc, tr_backends[0], .combination = i, .is_metered = is_first};
        TR_AUTO_FREE char *binary = NULL;
        if (!(op->combination_families[i] & soc->architecture->family))
            continue;
        TR_TRY(is_first ? provider.find(provider.context, op, &variant, &(tr_kernel){0})
                        : tr_kernels_build(kernels, op, &variant, &binary));
        is_first = false;
    }
    return TR_OK;
}

typedef struct destination {
    const char *tree;
    bool stays_here;
} destination;

static tr_status place_kernels(const tr_project_parts *parts, const tr_operator *op, const tr_soc *soc,
                               destination to) {
    TR_AUTO_FREE char *folder = tr_format("%s/" TR_VENDOR_CORE_FOLDER "/kernel/%s/%s", to.tree,
                                          soc->architecture->compute_unit, tr_operator_kernel_file(op, soc));
    TR_AUTO_FREE char *sources = tr_format("%s/src", folder);
    TR_AUTO_STRINGS flags = {0};
    TR_TRY(tr_kernel_flags_find(parts->root, op, soc, &flags));
    tr_strings_extend(&flags, &parts->flags, 0);
    TR_TRY(
        tr_packed_kernel_write(&(tr_kernel_origin){parts->root, "op_kernel", NULL, &flags}, op, soc, folder));

    tr_kernels *kernels = tr_packed_kernel_open(sources);
    tr_status status =
        to.stays_here ? build_for_here(kernels, op, soc) : place_binaries(kernels, op, soc, folder);
    tr_kernels_free(kernels);
    /* The same error against the user's own files says more than one against their copies. */
    if (status == TR_BAD_INPUT && !to.stays_here) {
        kernels = tr_kernels_create(parts->root, "op_kernel", NULL, &flags);
        place_binaries(kernels, op, soc, folder);
        tr_kernels_free(kernels);
    }
    return status;
}

static tr_status place_operator(const tr_project_parts *parts, const tr_operator *op, const tr_soc *only,
                                destination to) {
    if (op->def.unsupported)
        return tr_fail(TR_UNSUPPORTED, "Toprope does not support %s, which %s uses", op->def.unsupported,
                       op->def.type);
    if (only && !tr_operator_configured_for(op, only))
        return tr_fail(TR_BAD_INPUT, "%s/%s:%u: %s has no AddConfig(\"%s\")", parts->root, op->site.where,
                       op->site.line, op->def.type, only->architecture->compute_unit);
    if (only || op->def.compute_unit_count == 0)
        return place_kernels(parts, op, only ? only : tr_soc_default(), to);
    size_t known = 0;
    for (size_t i = 0; i < op->def.compute_unit_count; i++) {
        const tr_soc *soc;
        if (tr_soc_find(op->def.compute_units[i], &soc) != TR_OK)
            continue;
        known++;
        TR_TRY(place_kernels(parts, op, soc, to));
    }
    return known ? TR_OK
                 : tr_fail(TR_UNSUPPORTED, "%s is configured for no chip that Toprope has: %s", op->def.type,
                           tr_error_message());
}

static tr_status fill_tree(const tr_project *project, const tr_soc *soc, destination to) {
    const tr_project_parts *parts = tr_project_parts_of(project);
    size_t count;
    const tr_operator *operators = tr_project_operators(project, &count);
    TR_TRY(place(parts->host_library, to.tree, TR_VENDOR_CORE_FOLDER "/op_tiling/liboptiling.so"));
    for (size_t i = 0; i < count; i++)
        TR_TRY(place_operator(parts, &operators[i], soc, to));
    TR_TRY(place_api(project, to.tree));
    TR_AUTO_FREE char *version = tr_format("%s/version.info", to.tree);
    const char *text = "custom_opp_compiler_version=toprope-" TOPROPE_VERSION "\n";
    return tr_file_write(version, text, strlen(text));
}

tr_status tr_package_lay_out(const tr_project *project, const tr_soc *soc, const char *tree) {
    return fill_tree(project, soc, (destination){tree, .stays_here = true});
}

static tr_status deliver_file(tr_delivery *delivery, const char *tree, const char *name) {
    TR_AUTO_FREE char *from = tr_format("%s/%s", tree, name), *to = NULL;
    tr_output *copy = NULL;
    TR_TRY(tr_delivery_add(delivery, name, &to, &copy));
    return tr_output_draft_copy(from, to, copy);
}

/* With the folders that this leaves empty, since an empty one would still stand for an operator or a chip. */
static void remove_file(const char *root, const char *name) {
    TR_AUTO_FREE char *path = tr_format("%s/%s", root, name);
    while (remove(path) == 0 && strrchr(path, '/') > path + strlen(root))
        *strrchr(path, '/') = '\0';
}

/* What an earlier package left there goes, and what the user has added stays. */
static tr_status keep_tree(const char *tree, const char *folder) {
    TR_AUTO_FREE char *kept = tr_format("%s/vendors/%s", folder, tr_path_name(tree));
    TR_AUTO_STRINGS packed = {0}, earlier = {0};
    tr_folder_files(tree, false, NULL, &packed);
    tr_folder_files(kept, false, NULL, &earlier);
    tr_delivery delivery = {.folder = kept};
    tr_status status = TR_OK;
    for (size_t i = 0; status == TR_OK && i < packed.count; i++)
        status = deliver_file(&delivery, tree, packed.items[i]);
    status = tr_delivery_finish(&delivery, status);
    for (size_t i = 0; status == TR_OK && i < earlier.count; i++)
        if (!tr_strings_contain(&packed, earlier.items[i]) && tr_receipts_cover(kept, earlier.items[i]))
            remove_file(kept, earlier.items[i]);
    return status;
}

tr_status tr_package_project(const char *folder, const tr_package_options *options, const char *installer) {
    const char *vendor = options->vendor ? options->vendor : "customize";
    tr_project *project;
    TR_AUTO_FREE char *tree = NULL;
    TR_AUTO_REMOVE char *scratch = NULL;
    TR_TRY(check_vendor(vendor));
    TR_TRY(tr_project_open(folder, options->flags, &project));
    tr_status status = tr_folder_create_temporary(NULL, &scratch);
    if (status == TR_OK)
        status = fill_tree(project, options->soc, (destination){tree = tr_format("%s/%s", scratch, vendor)});
    if (status == TR_OK && options->keep)
        status = keep_tree(tree, options->keep);
    if (status == TR_OK)
        status = tr_package_tree(tree, installer);

    tr_project_close(project);
    return status;
}
