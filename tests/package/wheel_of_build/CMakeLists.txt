# Takes the place of the project for scikit-build-core, and fills the wheel from the finished build in VICINAL_BUILD.
cmake_minimum_required(VERSION 3.25)
project(wheel_of_build NONE)

add_custom_target(vicinal_wheel)
install(SCRIPT ${VICINAL_BUILD}/wheel-files.cmake COMPONENT wheel)
# These files look for each other in the build folder. A build for a wheel links them with $ORIGIN.
install(CODE [[
  file(GLOB linked "${package}/*.so*" "${package}/vicinal")
  foreach(file IN LISTS linked)
    execute_process(COMMAND patchelf --set-rpath $ORIGIN "${file}" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()]] COMPONENT wheel)
