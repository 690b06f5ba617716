/* Walks the device code, and holds what it calls to the rules. */
#include "compile/compiler.h"
#include "compile/rules/inspection.h"

#include <string.h>

enum {
    UNSEEN,
    OPEN, /* it is among the callers of the one in hand */
    DONE
};

static bool is_written(const tr_inspection *self, const char *scope, const char *name) {
    const tr_cpp_tokens *tokens = &self->source->tokens;
    for (size_t i = 2; i < tokens->count; i++)
        if (self->source->is_own[i] && tr_cpp_token_is(&tokens->items[i], name) &&
            (!scope || (tr_cpp_has(tokens, i - 1, "::") && tr_cpp_has(tokens, i - 2, scope))))
            return true;
    return false;
}

static void refuse_maths(tr_inspection *self, tr_text_place place, const char *name) {
    tr_inspection_report(
        self, place, true, "device-library",
        "device code cannot call %s, since it has no C library; use the vector call, such as Exp "
        "or Ln, on a LocalTensor. Only sqrt, abs, min and max exist for scalars",
        name);
}

static void inspect_undefined(tr_inspection *self, tr_text_place place, const char *symbol) {
    if (tr_starts_with(symbol, "_Zn") || tr_starts_with(symbol, "_Zd") ||
        tr_is_one_of(symbol, "malloc calloc realloc free aligned_alloc"))
        tr_inspection_report(self, place, true, "device-heap",
                             "device code has no heap; use an array of constant length, or a TBuf");
    else if (strcmp(symbol, "__cxa_throw") == 0)
        tr_inspection_report(self, place, true, "device-library",
                             "device code cannot throw; use Trap or assert");
    else if (tr_starts_with(symbol, "_ZNS") || tr_starts_with(symbol, "_ZSt"))
        tr_inspection_report(self, place, true, "device-library",
                             "device code cannot call the standard library; to print, use AscendC::printf");
    /* The compiler has the first of these built in, and so it has any that is spelt with __builtin_. */
    else if (!self->is_in_threads && !tr_is_one_of(symbol, "memcpy memmove memset printf") &&
             *symbol != '_' && (tr_is_in_c_library(symbol) || tr_starts_with(symbol, "acl")) &&
             is_written(self, NULL, symbol))
        refuse_maths(self, place, symbol);
}

static void inspect_library(tr_inspection *self, tr_text_place place, const tr_dump_function *callee) {
    TR_AUTO_FREE char *name = tr_format("%.*s", (int)strcspn(callee->name, "<"), callee->name);
    const char *bare = name + (tr_starts_with(name, "std::") ? strlen("std::") : 0);
    /* These leave no call behind. */
    if (tr_is_one_of(bare, "move forward numeric_limits integral_constant initializer_list") ||
        tr_starts_with(name, "operator "))
        return;
    if (self->is_in_threads && !is_written(self, "std", bare))
        return;
    /* With `using namespace std`, g++ prefers the library's where the vendor's compiler takes its own. */
    if (tr_is_one_of(bare, "sqrt abs min max") && !is_written(self, "std", bare))
        return;
    tr_inspection_report(self, place, bare != name, "device-library",
                         "device code cannot call %s, which is not __aicore__; %s", name,
                         tr_is_one_of(bare, "sqrt abs min max")
                             ? "leave out std::"
                             : "use an Ascend C call, or write it yourself");
}

static void inspect(tr_inspection *self, tr_dump_function *function);

static void inspect_call(tr_inspection *self, tr_text_place place, const tr_dump_call *call) {
    tr_dump_function *callee = call->function;
    if (!callee)
        inspect_undefined(self, place, call->symbol);
    else if (callee->role == TR_ROLE_HOST)
        tr_inspection_report(
            self, place, true, "device-calls-host",
            "device code cannot call %s, which belongs to the host; declare it __aicore__ inline",
            callee->name);
    else if (callee->visit == OPEN)
        tr_inspection_report(self, place, true, "device-recursion",
                             "device code cannot recurse, as %s does here; write a loop", callee->name);
    else if (callee->is_device_code)
        inspect(self, callee);
    else if (callee->file && !callee->file->is_toolkit)
        inspect_library(self, place, callee);
}

static void inspect(tr_inspection *self, tr_dump_function *function) {
    if (function->visit != UNSEEN)
        return;
    function->visit = OPEN;
    tr_inspect_scalars(self, function);
    for (size_t i = 0; i < function->statements.count; i++)
        if (strstr(function->statements.items[i].text, "OBJ_TYPE_REF"))
            tr_inspection_report(self, function->statements.items[i].place, true, "device-virtual",
                                 "device code cannot call a virtual function; choose the class by a template "
                                 "parameter");
    for (const tr_dump_call *call = function->calls.items;
         call < function->calls.items + function->calls.count; call++)
        inspect_call(self, function->statements.items[call->statement].place, call);
    function->visit = DONE;
}

static bool is_of_threads(const tr_dump_function *function) {
    uint64_t value;
    for (size_t i = 0; i < function->statements.count; i++)
        if (tr_dump_note(&function->statements.items[i], TR_NOTE_NAME(TR_NOTE_THREADS), &value))
            return true;
    return false;
}

bool tr_device_rules_hold(const tr_preprocessed *source, tr_dump *dump, const tr_soc *soc,
                          bool allows_narrowing, tr_text *messages) {
    tr_inspection self = {source, soc, allows_narrowing, messages};
    tr_dump_forget_visits(dump);
    self.is_in_threads = true;
    for (size_t i = 0; tr_soc_has(soc, TR_CHIP_THREADS) && i < dump->functions.count; i++)
        if (is_of_threads(&dump->functions.items[i]))
            inspect(&self, &dump->functions.items[i]);
    self.is_in_threads = false;
    for (size_t i = 0; i < dump->functions.count; i++)
        if (dump->functions.items[i].role == TR_ROLE_ENTRY || dump->functions.items[i].role == TR_ROLE_DEVICE)
            inspect(&self, &dump->functions.items[i]);
    return self.errors == 0;
}
