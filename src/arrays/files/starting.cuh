/* Starts an emulated kernel as the driver would: from the address of each argument. */

template <size_t... places> struct lw_places_up_to {
};
template <size_t count, size_t... places> struct lw_count_up : lw_count_up<count - 1, count - 1, places...> {
};
template <size_t... places> struct lw_count_up<0, places...> : lw_places_up_to<places...> {
};

template <class... Parameters, size_t... places>
void lw_start_with(void (*kernel)(Parameters...), const lw_geometry *geometry, void **arguments,
                   lw_places_up_to<places...>)
{
    auto thread = [=] { kernel(*(Parameters *)arguments[places]...); };
    lw_emulate(
        geometry, [](void *closure) { (*(decltype(thread) *)closure)(); }, &thread);
}

template <class... Parameters>
void lw_start_with(void (*kernel)(Parameters...), const lw_geometry *geometry, void **arguments)
{
    lw_start_with(kernel, geometry, arguments, lw_count_up<sizeof...(Parameters)>());
}

#define LW_STARTS(kernel)                                                                                    \
    extern "C" void lw_start_##kernel(const lw_geometry *geometry, void **arguments)                         \
    {                                                                                                        \
        lw_start_with(kernel, geometry, arguments);                                                          \
    }
