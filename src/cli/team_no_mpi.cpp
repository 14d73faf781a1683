#include <iostream>

#include "team.hpp"

// Without MPI a team is one process, which has nobody to talk to.
namespace vicinal::cli {

std::string Team::library() { return {}; }
void Team::start_mpi() {}
void Team::dismiss() {}
Placement Team::placement() const { return {}; }
void Team::report_failure(const std::string& message) const { std::cerr << message; }
void Team::reduce(std::span<std::int64_t> /*values*/, Reduction /*reduction*/) const {}
double Team::greatest(double value) const { return value; }
void Team::broadcast_bytes(std::span<std::byte> /*bytes*/, int /*from*/) const {}
void Team::send_bytes(std::span<const std::byte> /*bytes*/, int /*to*/) const {}
void Team::receive_bytes(std::span<std::byte> /*bytes*/, int /*from*/) const {}

}  // namespace vicinal::cli
