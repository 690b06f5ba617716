#include "tools/doctor/doctor.h"

#include "base/columns.h"
#include "base/file.h"
#include "base/install.h"
#include "base/process.h"
#include "base/translate.h"
#include "compile/cache.h"
#include "compile/compiler.h"
#include "compile/target.h"
#include "report/json.h"
#include "sim/simd/simd.h"
#include "spec/reference/python.h"

#include <glob.h>
#include <string.h>

enum {
    TOOL_SECONDS = 300
};

typedef enum health {
    OK,
    ABSENT,  /* and not needed */
    WARNING, /* some commands will not work */
    PROBLEM  /* no kernel will run */
} health;

/* Owns its strings. */
typedef struct diagnosis {
    health state;
    char *detail, *fix;
} diagnosis;

/* Whether the program ran and succeeded. `*said`, which the caller frees, is all that it printed, or else why
 * it could not start. */
static bool ask(char *const *arguments, char **said) {
    tr_process tool = {.arguments = arguments, .capture = TR_CAPTURE_BOTH, .timeout_seconds = TOOL_SECONDS};
    bool started = tr_process_run(&tool) == TR_OK;
    if (!started)
        tr_text_add(&tool.output, "%s", tr_error_message());
    else if (tool.exit_code && !tool.output.length)
        tr_text_add(&tool.output, "%s ended with status %d", arguments[0], tool.exit_code);
    while (tool.output.length && tool.output.data[tool.output.length - 1] == '\n')
        tool.output.data[--tool.output.length] = '\0';
    *said = tr_text_take(&tool.output);
    return started && !tool.exit_code;
}

/* `fix` is for a tool that is missing or fails. */
static diagnosis ask_version(const char *program, health if_missing, const char *fix) {
    char *said;
    bool works = ask((char *[]){(char *)program, "--version", NULL}, &said);
    said[strcspn(said, "\n")] = '\0';
    return works ? (diagnosis){OK, said} : (diagnosis){if_missing, said, tr_strdup(fix)};
}

static diagnosis examine_installation(void) {
    TR_AUTO_FREE char *header = tr_format("%s/include/kernel_operator.h", tr_install_toolkit());
    if (tr_file_exists(header))
        return (diagnosis){OK, tr_format("%s in %s", TOPROPE_VERSION, tr_install_prefix())};
    return (diagnosis){PROBLEM, tr_format("%s is missing", header),
                       tr_strdup("make   # in Toprope's sources")};
}

static diagnosis examine_compiler(void) {
    return ask_version(tr_compiler_name(), PROBLEM,
                       getenv("TOPROPE_CXX") ? "unset TOPROPE_CXX" : "sudo apt-get install g++");
}

static diagnosis examine_cmake(void) {
    return ask_version("cmake", WARNING, "sudo apt-get install cmake   # for projects' own scripts");
}

static diagnosis examine_make(void) {
    return ask_version("make", WARNING, "sudo apt-get install make   # for projects' own scripts");
}

static diagnosis examine_python(void) {
    TR_AUTO_FREE char *python = tr_python_interpreter();
    return ask_version(python, WARNING,
                       getenv("TOPROPE_PYTHON")
                           ? "unset TOPROPE_PYTHON"
                           : "sudo apt-get install python3 python3-numpy   # for reference.py");
}

static diagnosis examine_numpy(void) {
    static char script[] = "import numpy; print('NumPy', numpy.__version__)";
    TR_AUTO_FREE char *python = tr_python_interpreter(), *said = NULL;
    bool works = ask((char *[]){python, "-c", script, NULL}, &said);
    const char *last_line = strrchr(said, '\n');
    diagnosis found = {works ? OK : WARNING, tr_strdup(last_line ? last_line + 1 : said)};
    if (!works) {
        tr_text fix = {0};
        tr_text_add_shell_word(&fix, python);
        tr_text_add(&fix, " -m pip install numpy   # or: sudo apt-get install python3-numpy");
        found.fix = fix.data;
    }
    return found;
}

/* The one that `toprope exec -- python3` has. The first look builds the npu device for it. */
static diagnosis examine_pytorch(void) {
    static char script[] =
        "import importlib.util, sys\n"
        "if not importlib.util.find_spec('torch'): sys.exit()\n"
        "import torch; print('PyTorch', torch.__version__, 'in', torch.__path__[0], flush=True)\n"
        "import torch_npu; assert (torch.ones(2).npu() + 1).tolist() == [2, 2]";
    TR_AUTO_FREE char *toprope = tr_format("%s/bin/toprope", tr_install_prefix()), *said = NULL;
    bool works = ask((char *[]){toprope, "exec", "--", "python3", "-c", script, NULL}, &said);
    const char *found = strstr(said, "PyTorch ");
    if (!found)
        return (diagnosis){ABSENT, tr_strdup("none in python3; only PyTorch projects need it")};
    if (works)
        return (diagnosis){
            OK, tr_format("%.*s; its npu device builds and works", (int)strcspn(found, "\n"), found)};
    return (diagnosis){WARNING, tr_format("its npu device does not work: %s", said),
                       tr_strdup("python3 -m pip install 'torch>=2.4'")};
}

static diagnosis examine_cpu(void) {
    tr_text text = {0};
    tr_text_add(&text, "%u threads, %.1f GiB free; computing with %s, of:", tr_host_cpus(),
                (double)tr_host_free_memory() / (1 << 30), tr_simd_current());
    for (size_t i = 0; i < tr_simd_count(); i++)
        tr_text_add(&text, " %s", tr_simd_name(i));
    bool is_fastest = strcmp(tr_simd_current(), tr_simd_name(tr_simd_count() - 1)) == 0;
    return (diagnosis){is_fastest ? OK : WARNING, text.data,
                       is_fastest ? NULL : tr_strdup("unset TOPROPE_SIMD")};
}

/* The back end that is not the default. */
static diagnosis examine_accelerator(void) {
    const tr_backend *backend = tr_backends[1];
    const tr_target *target = tr_target_of(backend);
    tr_processor processor;
    if (backend->describe(&processor) != TR_OK)
        return (diagnosis){ABSENT, tr_format("none; only --device %s needs one", backend->name)};
    TR_AUTO_FREE char *compiler = tr_process_find(target->compiler);
    if (compiler)
        return (diagnosis){OK, tr_format("%s, with %s", processor.name, compiler)};
    return (diagnosis){WARNING,
                       tr_format("%s, but no %s on PATH, which --device %s needs", processor.name,
                                 target->compiler, backend->name),
                       tr_strdup(target->how_to_install())};
}

static diagnosis examine_cache(void) {
    TR_AUTO_FREE char *folder = NULL;
    TR_AUTO_REMOVE char *trial = NULL;
    if (tr_cache_folder(&folder) != TR_OK || tr_folder_create_temporary(folder, &trial) != TR_OK)
        return (diagnosis){PROBLEM, tr_strdup(tr_error_message()),
                           tr_strdup("export TOPROPE_CACHE=$(mktemp -d)")};

    return (diagnosis){OK, tr_strdup(folder)};
}

/* NULL if nothing matches; else the caller frees it. */
static char *first_match(const char *pattern) {
    glob_t found;
    char *path = glob(pattern, GLOB_TILDE, NULL, &found) == 0 ? tr_strdup(found.gl_pathv[0]) : NULL;
    globfree(&found);
    return path;
}

static diagnosis examine_cann(void) {
    static const char *const usual[] = {"/usr/local/Ascend/ascend-toolkit/latest", "/usr/local/Ascend/cann*",
                                        "~/Ascend/ascend-toolkit/latest", "~/Ascend/cann*"};
    const char *named = getenv("ASCEND_HOME_PATH");
    TR_AUTO_FREE char *resolved = named && tr_file_is_folder(named) ? tr_path_absolute(named) : NULL;
    TR_AUTO_FREE char *path =
        resolved && strcmp(resolved, tr_install_toolkit()) != 0 ? tr_strdup(named) : NULL;
    for (size_t i = 0; !path && i < TR_LENGTH(usual); i++)
        path = first_match(usual[i]);
    if (!path)
        return (diagnosis){ABSENT, tr_strdup("no real toolkit; Toprope needs none")};
    return (diagnosis){OK, tr_format("a real toolkit is in %s; Toprope does not use it", path)};
}

static diagnosis examine_npu(void) {
    TR_AUTO_FREE char *device = first_match("/dev/davinci[0-9]*");
    if (!device)
        return (diagnosis){ABSENT, tr_strdup("no NPU; Toprope needs none")};
    return (diagnosis){OK, tr_format("%s is an NPU; Toprope does not use it", device)};
}

static diagnosis examine_kernel(void) {
    TR_AUTO_REMOVE char *folder = NULL;
    TR_AUTO_FREE char *said = NULL;
    if (tr_folder_create_temporary(NULL, &folder) != TR_OK)
        return (diagnosis){PROBLEM, tr_strdup(tr_error_message()), tr_strdup("export TMPDIR=/tmp")};
    TR_AUTO_FREE char *toprope = tr_format("%s/bin/toprope", tr_install_prefix());
    TR_AUTO_FREE char *source = tr_format("%s/share/toprope/doctor/sample.asc", tr_install_prefix());
    TR_AUTO_FREE char *program = tr_format("%s/sample", folder);
    diagnosis found = {PROBLEM};
    if (!ask((char *[]){toprope, "cc", "-O0", source, "-o", program, NULL}, &said)) {
        found.detail = tr_format("a tiny kernel does not compile:\n%s", said);
        found.fix = tr_strdup("sudo apt-get install g++ && unset TOPROPE_CXX");
    } else if (!ask((char *[]){toprope, "exec", "--check", "--", program, NULL}, &found.detail)) {
        found.fix =
            tr_strdup("env -i PATH=\"$PATH\" HOME=\"$HOME\" toprope doctor   # to rule out your variables");
    } else {
        free(found.detail);
        found = (diagnosis){OK, tr_strdup("a tiny kernel compiles, runs and gives the right values")};
    }

    return found;
}

tr_status tr_doctor_examine(tr_report *report) {
    static const char *const states[] = {"ok", "absent", "warning", "problem"};

    static const struct {
        const char *name;
        diagnosis (*examine)(void);
    } checks[] = {{"toprope", examine_installation},
                  {"compiler", examine_compiler},
                  {"cmake", examine_cmake},
                  {"make", examine_make},
                  {"python", examine_python},
                  {"numpy", examine_numpy},
                  {"pytorch", examine_pytorch},
                  {"cpu", examine_cpu},
                  {"gpu", examine_accelerator},
                  {"cache", examine_cache},
                  {"cann", examine_cann},
                  {"npu", examine_npu},
                  {"kernel", examine_kernel}};

    json_t *list = json_array();
    unsigned problems = 0;
    for (size_t i = 0; i < TR_LENGTH(checks); i++) {
        diagnosis found = checks[i].examine();
        const char *state = _(states[found.state]);
        printf("%-*s %-9s ", tr_field_width(state, 8), state, checks[i].name);
        tr_say(stdout, "%s\n", found.detail);
        if (found.fix)
            tr_say(stdout, "%19s%s%s\n", "", _("fix: "), found.fix);
        fflush(stdout);
        json_array_append_new(list, json_pack("{ss ss so so}", "name", checks[i].name, "state",
                                              states[found.state], "detail", tr_json_text(found.detail),
                                              "fix", tr_json_text(found.fix)));
        problems += found.state == PROBLEM;
        free(found.detail);
        free(found.fix);
    }
    tr_report_detail(&report->details, "checks", list);
    return problems ? tr_fail(TR_FAILED, "kernels cannot run until the problems above are mended") : TR_OK;
}
