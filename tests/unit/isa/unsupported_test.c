/* docs/reference/unsupported.md is made from ascendc/unsupported.def. Run with TOPROPE_UPDATE_DOCS=1 to write
 * it. */
#include "generated_page.h"

static const char introduction[] =
    "# Calls that are not implemented\n\n"
    "These names are in the vendor's reference, and Toprope does not "
    "implement them. A kernel that uses one does not\n"
    "build: the status is 3, and the message names it. The same holds for the "
    "headers of HCCL and of the\n"
    "C API (`asc_simd.h`), and for the forms of implemented calls that [Calls "
    "in a kernel](kernel-calls.md) lists. A kernel\n"
    "may give one of these names to a function of its own.\n\n"
    "The last column gives [the evidence](instructions.md#evidence) that the name "
    "exists. The reference's own list could\n"
    "not be read whole, so a name may be missing here, "
    "and then gives an ordinary compile error.\n\n"
    "This page is generated from `ascendc/unsupported.def`, by "
    "`TOPROPE_UPDATE_DOCS=1 build/unit/isa_unsupported_test`.\n\n"
    "| Name | Declared for | Evidence |\n| --- | --- | --- |\n";

#define SCOPE_OF_CALL ""
#define SCOPE_OF_TYPE ""
#define SCOPE_OF_BY_HAND ""
#define SCOPE_OF_PIPE "TPipe::"
#define SCOPE_OF_MATMUL "Matmul::"
#define CHIPS_ALL "every chip"
#define CHIPS_950 "the 950"

static const char *const rows[] = {
#define TOPROPE_UNSUPPORTED(kind, name, chips, evidence)                                                     \
    ("| `" SCOPE_OF_##kind #name "` | " CHIPS_##chips " | " evidence " |\n"),
#include "ascendc/unsupported.def"
};

UNIT_TEST(the_manual_lists_what_is_not_implemented) {
    tr_text page = {0};
    tr_text_add(&page, "%s", introduction);
    for (size_t i = 0; i < TR_LENGTH(rows); i++)
        tr_text_add(&page, "%s", rows[i]);
    expect_page(TOPROPE_SOURCE_DIR "/docs/reference/unsupported.md", page);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_manual_lists_what_is_not_implemented)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
