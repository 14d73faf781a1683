/* The C interface of vicinal, for C99 and later. docs/c-interface.md has the conventions, and the pages of the C++
 * operations have the shapes and meanings of the fields, which bear the same names.
 *
 * A struct that begins with `struct_size` may grow. Make it with VICINAL_NEW, which sets that and leaves all else 0.
 * A field that is 0 is left out, or has its default. */
#ifndef VICINAL_VICINAL_H
#define VICINAL_VICINAL_H

#include <vicinal/c/clustering.h>
#include <vicinal/c/core.h>
#include <vicinal/c/harmonics.h>
#include <vicinal/c/helpers.h>
#include <vicinal/c/neighbors.h>
#include <vicinal/c/scatter.h>

#endif
