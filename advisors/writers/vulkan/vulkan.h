/* The Vulkan target. docs/vulkan.md describes what it writes. */
#ifndef LW_ADVISORS_WRITERS_VULKAN_VULKAN_H
#define LW_ADVISORS_WRITERS_VULKAN_VULKAN_H

#include "advisors/writers/port.h"

extern const lw_target lw_vulkan_target;

#endif
