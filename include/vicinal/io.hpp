#pragma once

// Readers of structure files. They run on the host and do not need Kokkos.

#include <vicinal/io/frame.hpp>
#include <vicinal/io/options.hpp>
#include <vicinal/io/reader.hpp>
