#include "tools/judge/binding.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/install.h"
#include "base/log.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "compile/cache.h"
#include "compile/cache_limit.h"
#include "compile/compiler.h"
#include "report/json.h"
#include "tools/toolkit/toolkit.h"

#include <string.h>

#define HELPER "pytorch_npu_helper.hpp"

bool tr_binding_is_usual(const char *source) {
    TR_AUTO_STRINGS headers = tr_pattern_all("^[ \t]*#[ \t]*include[ \t]*[<\"]([^>\"]*)", source, 1);
    for (size_t i = 0; i < headers.count; i++)
        if (strpbrk(headers.items[i], "./") &&
            !tr_is_one_of(headers.items[i], HELPER " torch/extension.h torch/library.h ATen/ATen.h "
                                                   "torch/csrc/autograd/custom_function.h"))
            return false;
    /* These would build, and mean something else. */
    return tr_strings_contain(&headers, HELPER) && !strstr(source, "torch::tensor") &&
           !tr_pattern_matches("LIBRARY_IMPL *\\( *(aten|_)\\b", source);
}

static void add_flags(const tr_court *court, bool is_slim, tr_strings *flags) {
    const json_t *facts = court->python.facts;
    TR_STRINGS_ADD_ALL(flags, "-std=c++20", "-O0", "-w", "-fPIC", "-fmax-errors=3",
                       "-DTORCH_EXTENSION_NAME=custom_ops_lib", "-DTORCH_API_INCLUDE_EXTENSION_H");
    tr_strings_add(flags, "-D_GLIBCXX_USE_CXX11_ABI=%d", (int)tr_field_integer(facts, "abi"));
    if (is_slim)
        tr_strings_add(flags, "-isystem%s/share/toprope/judge/binding/slim", tr_install_prefix());
    else
        tr_strings_add(flags, "-isystem%s/" TR_TREE_PYTHON_FOLDER "/torch_npu/include",
                       getenv(TR_TOOLKIT_VARIABLE));
    tr_strings_add(flags, "-isystem%s/share/toprope/judge/binding", tr_install_prefix());
    tr_compiler_add_toolkit(flags);
    tr_strings_add(flags, "-isystem%s/include", tr_field_text(facts, "torch"));
    tr_strings_add(flags, "-isystem%s/include/torch/csrc/api/include", tr_field_text(facts, "torch"));
    tr_strings_add(flags, "-isystem%s", tr_field_text(facts, "include"));
}

tr_status tr_binding_prepare(tr_court *court) {
    if (court->slim_header && tr_cache_use(court->slim_header))
        return TR_OK;
    double start = tr_clock_seconds();
    TR_AUTO_FREE char *header = NULL;
    TR_AUTO_STRINGS flags = {0};
    TR_TRY(tr_cache_text("#include <" HELPER ">\n", ".h", &header));
    add_flags(court, true, &flags);
    TR_STRINGS_ADD_ALL(&flags, "-x", "c++-header", header);
    free(court->slim_header);
    court->slim_header = NULL;
    tr_status status = tr_cache_compile(
        &(tr_compilation){"the slim header", tr_install_prefix(), &flags, ".h.gch"}, &court->slim_header);
    court->limits.deadline += tr_clock_seconds() - start;
    return status;
}

/* PyTorch has a header for each of its functions. */
static void include_functions(const tr_court *court, const char *source, tr_strings *flags) {
    TR_AUTO_STRINGS names = tr_pattern_all("\\b(at|torch)::([a-z0-9_]+) *\\(", source, 2);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTO_FREE char *header = tr_format("%s/include/ATen/ops/%s.h",
                                              tr_field_text(court->python.facts, "torch"), names.items[i]);
        if (tr_file_exists(header) && !tr_strings_contain(flags, header))
            TR_STRINGS_ADD_ALL(flags, "-include", header);
    }
}

static tr_status compile(const char *folder, const char *name, tr_strings *flags, char **module) {
    /* It links nothing, since the interpreter has loaded all that it needs. */
    TR_STRINGS_ADD_ALL(flags, "-shared", name);
    return tr_cache_compile(&(tr_compilation){"the binding", folder, flags, ".so"}, module);
}

/* From a copy, so that a project's own helper is not found beside it. */
static tr_status build_slim(const tr_court *court, const char *source, const char *name, const char *scratch,
                            char **module) {
    TR_AUTO_FREE char *folder = tr_format("%s/binding", scratch);
    TR_AUTO_STRINGS flags = {0};
    tr_text copy = {0};
    tr_text_add(&copy, "%s", source);
    TR_TRY(tr_text_file_write(folder, name, &copy));
    add_flags(court, true, &flags);
    tr_strings_add(&flags, "-include");
    tr_strings_add(&flags, "%.*s", (int)(strlen(court->slim_header) - strlen(".gch")), court->slim_header);
    include_functions(court, source, &flags);
    return compile(folder, name, &flags, module);
}

tr_status tr_binding_build(const tr_court *court, const char *path, const char *scratch, char **module) {
    TR_AUTO_FREE char *folder = tr_path_parent(path), *source = tr_text_file_read(folder, tr_path_name(path));
    if (court->slim_header && tr_binding_is_usual(source)) {
        if (build_slim(court, source, tr_path_name(path), scratch, module) == TR_OK)
            return TR_OK;
        tr_log_verbose("with the slim header, %s", tr_error_message());
    }
    TR_AUTO_STRINGS flags = {0};
    add_flags(court, false, &flags);
    tr_settings_add_build_flags(court->options->settings, &flags);
    return compile(folder, tr_path_name(path), &flags, module);
}
