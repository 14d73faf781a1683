#pragma once

#include <vicinal/core/array.hpp>
#include <vicinal/core/build_info.hpp>
#include <vicinal/core/capture.hpp>
#include <vicinal/core/error.hpp>
#include <vicinal/core/float16.hpp>
#include <vicinal/core/node_info.hpp>
#include <vicinal/core/permute.hpp>
#include <vicinal/core/runtime.hpp>
#include <vicinal/core/status.hpp>
