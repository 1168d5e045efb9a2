/* What a nest costs if its matrix product is made by tiles. */
#ifndef LW_ANALYSES_COST_PRODUCTS_H
#define LW_ANALYSES_COST_PRODUCTS_H

#include "analyses/cost/cost.h"
#include "analyses/products/products.h"

/* False if a size that is known leaves the tiles nearly empty. */
bool lw_may_fill_tiles(lw_costs *costs, const lw_product *product);
/* `plain` is the cost of the same grid with no tiles. A port runs that where it is the cheaper. */
lw_device_cost lw_product_cost_of(lw_costs *costs, const lw_product *product, lw_device_cost plain);

#endif
