/* Maths, small floating-point formats, short vectors and views, for the host and for tasks alike. All of it
 * is inline C11. Each part can be included alone. */
#ifndef TORNADO_TYPES_H
#define TORNADO_TYPES_H

#include <tornado/types/formats.h>
#include <tornado/types/scalars.h>
#include <tornado/types/vectors.h>
#include <tornado/types/views.h>

#endif
