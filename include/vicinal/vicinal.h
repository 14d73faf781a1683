/** \file
 * The C interface of vicinal, for C99 and later. docs/c-interface.md has the conventions, and the C++ reference has
 * more on the fields, which bear the same names there.
 *
 * A struct that begins with `struct_size` may grow. Make it with VICINAL_NEW, which sets that and leaves all else 0.
 * A field that is 0 is left out, or has its default. A flag is set by any number but 0.
 *
 * Operations only enqueue work on their queue, unless their comment says that they wait, so they can be captured into a
 * CUDA graph. Faults that only the device can see stay in the plan until vicinal_plan_check() reports them. */
#ifndef VICINAL_VICINAL_H
#define VICINAL_VICINAL_H

#include <vicinal/c/clustering.h>
#include <vicinal/c/core.h>
#include <vicinal/c/harmonics.h>
#include <vicinal/c/helpers.h>
#include <vicinal/c/neighbors.h>
#include <vicinal/c/scatter.h>

#endif
