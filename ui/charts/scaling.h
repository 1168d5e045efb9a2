/* How a port for several GPUs cuts its loops, and how it is predicted to scale. */
#ifndef LW_UI_CHARTS_SCALING_H
#define LW_UI_CHARTS_SCALING_H

#include "advisors/writers/mpi/scaling.h"
#include "ui/views/page.h"

/* The longest shared loop's boxes, a sentence on each loop, and the prediction as a table. */
void lw_draw_scaling(lw_page *page, const lw_scaling *scaling, int width);
/* The prediction as one <svg> element. Null if no loop is ported. */
const char *lw_scaling_svg(lw_arena *arena, const lw_scaling *scaling);

#endif
