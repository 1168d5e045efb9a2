/* How a port for several GPUs cuts its loops, and how it is predicted to scale. */
#ifndef LW_UI_CHARTS_SCALING_H
#define LW_UI_CHARTS_SCALING_H

#include "advisors/writers/mpi/scaling.h"
#include "ui/views/page.h"

/* The longest shared loop's boxes, and a sentence on each loop. */
void lw_draw_decomposition(lw_page *page, const lw_scaling *scaling, int width);
void lw_draw_prediction(lw_page *page, const lw_scaling *scaling, int width);
void lw_draw_scaling(lw_page *page, const lw_scaling *scaling, int width); /* both */
/* The prediction as one <svg> element. Null if no loop is ported. */
const char *lw_scaling_svg(lw_arena *arena, const lw_scaling *scaling);

#endif
