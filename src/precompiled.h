/* The libraries' headers that nearly every file reads, and that take as long to compile as the file itself.
 * The build may compile them once. No file relies on that: each includes what it uses. */
#include <glib.h>
