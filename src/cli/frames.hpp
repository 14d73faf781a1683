#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <vicinal/io/reader.hpp>

#include "commands.hpp"
#include "progress.hpp"

namespace vicinal::cli {

/// Calls use(frame, number) for every frame, or for the one that --frame names. Throws if there is no such frame.
void for_each_frame(io::Reader& reader, const SearchArguments& arguments, Progress& progress,
                    const std::function<void(io::Frame&, std::int64_t)>& use);

/// Runs `work`, and adds the frame's place in the file to its errors.
void locate_errors(const std::string& file, const io::Frame& frame, std::int64_t number,
                   const std::function<void()>& work);

}  // namespace vicinal::cli
