#include "compile/other_chips.h"

#include "base/text_files.h"
#include "compile/sources.h"

#include <string.h>

static bool asks_for_910b(const char *line) {
    line += strspn(line, " \t");
    if (*line != '#' || !strstr(line, "if") || strstr(line, "define "))
        return false;
    TR_AUTO_TEXT packed = {0};
    for (; *line; line++)
        if (*line != ' ')
            tr_text_add(&packed, "%c", *line);
    return strstr(packed.data, "__CCE_AICORE__==220") || strstr(packed.data, "__NPU_ARCH__==2201") ||
           strstr(packed.data, "__DAV_C220");
}

/* An author who names the 950 anywhere in a file has thought of it. */
static bool names_chip(const char *code, const tr_architecture *chip) {
    TR_AUTO_FREE char *arch = tr_format("%d", chip->npu_arch), *core = tr_format("%d", chip->cce_aicore);
    return strstr(code, arch) || strstr(code, core);
}

char *tr_other_chips_warn(const tr_preprocessed *source, const char *folder, const tr_soc *soc) {
    const tr_architecture *chip = soc->architecture;
    tr_text warnings = {0};
    for (size_t i = 0; tr_soc_has(soc, TR_CHIP_VECTOR_REGISTERS) && i < source->files.count; i++) {
        const tr_source_file *file = &source->files.items[i];
        if (file->is_system || *file->path == '<')
            continue;
        TR_AUTO_FREE char *code = tr_text_file_read(*file->path == '/' ? "" : folder, file->path);
        if (!strstr(code, "220"))
            continue;
        tr_source_blank_comments(code);
        char *rest = names_chip(code, chip) ? NULL : code;
        for (unsigned number = 1; rest; number++)
            if (asks_for_910b(strsep(&rest, "\n")))
                tr_text_add(&warnings,
                            "%s:%u:1: warning: this condition names the 910B, and %s does not meet it; there "
                            "__NPU_ARCH__ is %d and __CCE_AICORE__ is %d [device-other-chip]\n",
                            file->path, number, soc->name, chip->npu_arch, chip->cce_aicore);
    }
    return warnings.data;
}
