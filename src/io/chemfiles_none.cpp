#include "chemfiles_frames.hpp"

namespace vicinal::io::detail {

std::unique_ptr<ChemfilesFrames> open_with_chemfiles(LineSource& source, Format format,
                                                     const ReadOptions& /*options*/) {
  source.fail_at(0, "this is a ", name_of(format), " file, and this vicinal was built without chemfiles, which reads ",
                 "those; build it with VICINAL_WITH_CHEMFILES=ON, or convert the file to extended XYZ");
}

}  // namespace vicinal::io::detail
