#pragma once

#include <vicinal/harmonics/allocating.hpp>
#include <vicinal/harmonics/arguments.hpp>
#include <vicinal/harmonics/at_point.hpp>
#include <vicinal/harmonics/harmonics.hpp>
#include <vicinal/harmonics/options.hpp>
#include <vicinal/harmonics/steinhardt.hpp>
