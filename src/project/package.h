/* Installers: a vendor's tree in a self-extracting shell script. */
#pragma once

#include "base/text.h"
#include "project/project.h"
#include "sim/soc/soc.h"

TR_BEGIN_C

typedef struct tr_package_options {
    const char *vendor;      /* NULL for "customize" */
    const tr_soc *soc;       /* NULL for every chip that the operators are configured for */
    const char *keep;        /* a folder that also gets the tree, as vendors/<vendor>; or NULL */
    const tr_strings *flags; /* as tr_project_open takes them */
} tr_package_options;

/* Builds the project's host code, aclnn functions and kernels, which runs its OpDef classes, and packs them.
 */
tr_status tr_package_project(const char *folder, const tr_package_options *options, const char *installer);

/* Lays out a vendor's tree for use on this machine alone. Every kernel is built, and the first of each
 * operator as a sampled launch will ask for it. */
tr_status tr_package_lay_out(const tr_project *project, const tr_soc *soc, const char *tree);

/* Packs a finished tree. Its last path component is the vendor's name. */
tr_status tr_package_tree(const char *tree, const char *installer);

TR_END_C
