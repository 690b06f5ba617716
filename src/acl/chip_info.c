/* The one call of the driver's management library that Python packages make, to choose between their builds.
 */
#include "acl/call.h"

#include <stdio.h>
#include <string.h>

typedef struct chip_info {
    char type[32], name[32], version[32];
} chip_info;

__attribute__((visibility("default"))) int dsmi_get_chip_info(int device, chip_info *info);

int dsmi_get_chip_info(int device __attribute__((unused)), chip_info *info) {
    if (!info)
        return 1;
    *info = (chip_info){"Ascend", "", "V1"};
    snprintf(info->name, sizeof info->name, "%s", aclrtGetSocName() + strlen(info->type));
    return 0;
}
