/* A folder that looks like the vendor's toolkit to a project's scripts. It is made of links into the
 * installation, which may be read-only, around a writable opp/vendors. */
#include "tools/toolkit/toolkit.h"

#include "base/file.h"
#include "base/install.h"
#include "base/text_files.h"
#include "base/user_folder.h"
#include "compile/compiler.h"
#include "tools/toolkit/programs/tools.h"
#include "tools/toolkit/tree_entries.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define INSTALL_INFO "ascend_toolkit_install.info"

static const char libraries[] =
    "acl_op_compiler acl_rt ascendalog ascendcl c_sec drvdsmi_host error_manager exe_graph graph graph_base "
    "metadef mmpa "
    "nnopbase opapi opapi_math opapi_nn pem_davinci platform register rt2_registry runtime tiling_api "
    "runtime_camodel torch_npu unified_dlog toprope_engine";

/* The other places where toolkits of one release or another keep the same things. */
static const struct {
    const char *path, *same_as;
} aliases[] = {
    {"acllib/include", "include"},
    {"acllib/lib64", "lib64"},
    {"atc/include", "include"},
    {"compiler/bin", "bin"},
    {"compiler/ccec_compiler/bin", "bin"},
    {"compiler/include", "include"},
    {"compiler/lib64", "lib64"},
    {"compiler/tikcpp/tikcfw", "include"},
    {"devlib", "lib64"},
    {"lib64/stub", "lib64"},
    {"python/site-packages/bin", "bin"},
    {"runtime/include", "include"},
    {"runtime/lib64", "lib64"},
    {"set_env.sh", "bin/setenv.bash"},
    {"toolkit/tools/opbuild", "bin"},
    {"tools/tikcpp", "compiler/tikcpp"},
    {"tools/tikicpulib/lib/cmake", TR_TREE_CMAKE_FOLDER},
    {"tools/tikicpulib/lib/include", "include"},
};

bool tr_tree_has_library(const char *name) {
    return tr_is_one_of(name, libraries);
}

tr_status tr_tree_of_user(char **tree) {
    const char *home = getenv("HOME");
    TR_AUTO_FREE char *usual = home && *home ? tr_format("%s/.local/share/toprope", home) : NULL,
                      *base = NULL;
    TR_TRY(tr_user_folder("TOPROPE_HOME", usual, &base));
    const char *prefix = tr_install_prefix();
    *tree = tr_format("%s/toolkits/%08x/" TR_TREE_IN_HOME, base, (unsigned)XXH32(prefix, strlen(prefix), 0));
    return TR_OK;
}

static tr_status link_programs_and_libraries(const char *tree) {
    for (const tr_tool *tool = tr_tools; tool->name; tool++) {
        TR_AUTO_FREE char *name = tr_format("bin/%s", tool->name);
        TR_TRY(tr_tree_link(tree, name, tr_install_prefix(), "lib/toolkit-tool"));
    }
    TR_AUTO_STRINGS names = tr_split(libraries, " ");
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTO_FREE char *name = tr_format("lib64/lib%s.so", names.items[i]);
        TR_TRY(tr_tree_link(tree, name, tr_install_prefix(), "lib/libtoprope_engine.so"));
    }
    /* The loader looks for a wheel's libraries relative to the link that it came by. */
    TR_AUTO_FREE char *bundle = tr_format("%s/lib/toprope", tr_install_prefix());
    if (tr_file_is_folder(bundle))
        TR_TRY(tr_tree_link(tree, "lib/toprope", bundle, "."));
    return tr_tree_link(tree, "bin/toprope", tr_install_prefix(), "bin/toprope");
}

static tr_status link_aliases(const char *tree) {
    for (size_t i = 0; i < TR_LENGTH(aliases); i++)
        TR_TRY(tr_tree_link(tree, aliases[i].path, tree, aliases[i].same_as));
    /* Scripts name their author's platform, which need not be this one. */
    static const char *const platforms[] = {"aarch64", "arm64", "x86_64"};
    static const char *const per_platform[] = {INSTALL_INFO, "bin", "devlib", "include", "lib64"};
    for (size_t i = 0; i < TR_LENGTH(platforms); i++) {
        for (size_t j = 0; j < TR_LENGTH(per_platform); j++) {
            TR_AUTO_FREE char *name = tr_format("%s-linux/%s", platforms[i], per_platform[j]);
            TR_TRY(tr_tree_link(tree, name, tree, per_platform[j]));
        }
    }
    if (!tr_ends_with(tree, TR_TREE_IN_HOME))
        return TR_OK;
    TR_TRY(tr_tree_link(tree, "../set_env.sh", tree, "bin/setenv.bash"));
    TR_TRY(tr_tree_link(tree, "../../latest", tree, "."));
    return tr_tree_link(tree, "../../cann", tree, ".");
}

static tr_status link_cmake_files(const char *tree) {
    TR_AUTO_FREE char *folder = tr_format("%s/cmake", tr_install_toolkit());
    TR_AUTO_STRINGS names = {0};
    tr_status status = tr_folder_list(folder, &names);
    for (size_t i = 0; i < names.count && status == TR_OK; i++) {
        TR_AUTO_FREE char *name = tr_format(TR_TREE_CMAKE_FOLDER "/%s", names.items[i]);
        status = tr_tree_link(tree, name, folder, names.items[i]);
    }
    return status;
}

static void describe_chip(tr_text *text, const char *name) {
    const tr_soc *soc;
    if (tr_soc_find(name, &soc) != TR_OK)
        return;
    TR_AUTO_STRINGS flags = {0};
    tr_compiler_add_card_macros(soc, TR_CORE_COUPLED, &flags);
    tr_text_add(text, "list(APPEND TOPROPE_CHIP_NAMES %s)\nset(TOPROPE_DEFINITIONS_%s [[TOPROPE_SOC=\"%s\"]]",
                name, name, soc->name);
    for (size_t i = 0; i < flags.count; i++)
        if (!tr_starts_with(flags.items[i], "-D__DAV") && !tr_starts_with(flags.items[i], "-D__CCE_IS"))
            tr_text_add(text, " [[%s]]", flags.items[i] + 2);
    tr_text_add(text, ")\n");
}

static tr_status write_cmake_facts(const char *tree) {
    tr_text text = {0};
    tr_text_add(&text, "set(TOPROPE_TOOLKIT [==[%s]==])\nset(TOPROPE_KERNEL_OPTIONS", tree);
    TR_AUTO_STRINGS flags = {0};
    tr_compiler_add_kernel_flags(&flags);
    for (size_t i = 0; i < flags.count; i++)
        if (tr_starts_with(flags.items[i], "-f") && !strchr(flags.items[i], '/'))
            tr_text_add(&text, " $<$<COMPILE_LANGUAGE:CXX>:%s>", flags.items[i]);
    tr_text_add(&text, ")\nset(TOPROPE_CHIP_NAMES)\n");

    size_t count;
    const tr_soc *chips = tr_soc_all(&count);
    for (size_t i = 0; i < count; i++) {
        const char *unit = chips[i].architecture->compute_unit;
        describe_chip(&text, chips[i].name);
        TR_AUTO_FREE char *older = tr_format("a%s", chips[i].name + 1);
        describe_chip(&text, older);
        if (strcmp(chips[i].name, chips[i].architecture->default_soc) != 0)
            continue;
        describe_chip(&text, unit);
        TR_AUTO_FREE char *family = tr_format("A%s", unit + 1);
        family[strlen(family) - 1] = (char)toupper((unsigned char)family[strlen(family) - 1]);
        describe_chip(&text, family);
    }
    return tr_tree_write(tree, TR_TREE_CMAKE_FOLDER "/tree.cmake", &text);
}

static tr_status write_scripts_facts(const char *tree) {
    tr_text text = {0};
    TR_AUTO_FREE char *program = tr_format("%s/bin/toprope", tree);
    tr_text_add(&text, "eval \"$(" TR_TOOLKIT_VARIABLE "=");
    tr_text_add_shell_word(&text, tree);
    tr_text_add(&text, " ");
    tr_text_add_shell_word(&text, program);
    tr_text_add(&text, " env)\"\n");
    TR_TRY(tr_tree_write(tree, "bin/setenv.bash", &text));
    /* Scripts compare this number, and it is the release whose projects Toprope's are most like. */
    tr_text_add(&text, "package_name=toprope\nversion=8.3.RC1\n");
    TR_TRY(tr_tree_write(tree, INSTALL_INFO, &text));
    tr_text_add(&text, "Version=toprope-" TOPROPE_VERSION "\n");
    return tr_tree_write(tree, "compiler/version.info", &text);
}

/* Build files find the rest of a toolkit by reading this link. */
static tr_status link_compiler_folder(const char *tree) {
    TR_AUTO_FREE char *link = tr_format("%s/compiler", tree), *folder = tr_format("%s-files", link);
    struct stat entry;
    if (lstat(link, &entry) == 0 && S_ISDIR(entry.st_mode))
        TR_TRY(tr_folder_remove(link));
    TR_TRY(tr_folder_create(folder));
    return tr_tree_link(tree, "compiler", tree, tr_path_name(folder));
}

tr_status tr_tree_create(const char *tree) {
    TR_AUTO_FREE char *vendors = tr_format("%s/opp/vendors", tree);
    TR_TRY(tr_folder_create(vendors));
    TR_TRY(tr_tree_link(tree, "include", tr_install_toolkit(), "include"));
    TR_TRY(link_compiler_folder(tree));
    TR_TRY(link_programs_and_libraries(tree));
    TR_TRY(link_cmake_files(tree));
    TR_TRY(link_aliases(tree));
    TR_TRY(tr_tree_add_python(tree));
    TR_TRY(write_cmake_facts(tree));
    return write_scripts_facts(tree);
}
