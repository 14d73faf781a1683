#include <iostream>

#include "processes.hpp"

// Without MPI there is one process, which has nobody to talk to.
namespace vicinal::cli {

std::string Processes::library() { return {}; }
void Processes::start_mpi() {}
void Processes::end_mpi() {}
Placement Processes::placement() const { return {}; }
void Processes::report_failure(const std::string& message) const { std::cerr << message; }
void Processes::reduce(std::span<std::int64_t> /*values*/, Reduction /*reduction*/) const {}
double Processes::greatest(double value) const { return value; }
void Processes::broadcast_bytes(std::span<std::byte> /*bytes*/, int /*from*/) const {}
void Processes::send_bytes(std::span<const std::byte> /*bytes*/, int /*to*/) const {}
void Processes::receive_bytes(std::span<std::byte> /*bytes*/, int /*from*/) const {}

}  // namespace vicinal::cli
