/* Joins the units' images into one program. */
#ifndef LW_FRONT_LINK_H
#define LW_FRONT_LINK_H

#include "front/image.h"

typedef struct lw_linker lw_linker;

lw_linker *lw_linker_new(lw_arena *arena, lw_program *program);
/* Takes over an image that lw_image_read made, and whose `unit` is set. Its bytes may then be freed. */
void lw_linker_add(lw_linker *linker, lw_image *image);
void lw_linker_finish(lw_linker *linker);

#endif
