/* On the emulation an attempt is a shared library. */
#include "loaded.h"

#include "device.h"
#include "emulated_races.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>

lw_interval lw_guest;

static void *library;
static void (*start)(const lw_kernel_launch *launch);

static int find_guest(struct dl_phdr_info *object, size_t size, void *base)
{
    (void)size;
    for (int k = 0; object->dlpi_addr == (uintptr_t)base && k < object->dlpi_phnum; k++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[k];
        lw_guest.high = LW_MAX(lw_guest.high, (uintptr_t)base + segment->p_vaddr + segment->p_memsz);
    }
    return 0;
}

const char *lw_load_kernel(const char *path, const char *symbol)
{
    Dl_info place;
    if (library)
        dlclose(library);
    library = dlopen(path, RTLD_NOW);
    void *entry = library ? dlsym(library, symbol) : NULL;
    if (!entry || !dladdr(entry, &place))
        return dlerror();
    *(void **)&start = entry;
    lw_guest = (lw_interval){(uintptr_t)place.dli_fbase, 0};
    dl_iterate_phdr(find_guest, place.dli_fbase);
    return lw_length(lw_guest) > LW_MOST_GUEST_BYTES ? "its shared arrays are far larger than a block's"
                                                     : NULL;
}

const char *lw_start_loaded(const lw_kernel_launch *launch)
{
    start(launch);
    return NULL;
}

const char *lw_finish_loaded(void)
{
    return NULL;
}

const char *lw_describe_architecture(char *text, size_t size)
{
    snprintf(text, size, "%s", "");
    return NULL;
}

int lw_registers_of_loaded(void)
{
    return 0;
}

void lw_fence_memory(void)
{
    enum { PAGE = 4096 };
    for (size_t size = (size_t)1 << 40; size >= PAGE; size /= 2) {
        char *unused = lw_device_allocate(size);
        if (unused)
            mprotect(unused, size, PROT_NONE);
    }
}
