#include "messages.hpp"

#include <algorithm>

#include <vicinal/core/error.hpp>

namespace vicinal::detail {

void Messages::post(const RankGroup& group, const MessageBuffer& out, const MessageBuffer& in, std::int64_t row_bytes,
                    int tag) {
  const auto each_piece = [&](const MessageBuffer& side, const auto& use) {
    for (const Peer& peer : side.peers) {
      const std::int64_t end = (peer.first + peer.rows) * row_bytes;
      for (std::int64_t at = peer.first * row_bytes; at < end; at += longest_piece_) {
        use(side.buffer + at, static_cast<int>(std::min(longest_piece_, end - at)), peer.rank,
            &requests_.emplace_back(MPI_REQUEST_NULL));
      }
    }
  };
  tag_ = tag;
  expected_.clear();
  // Any tag is taken, so that ranks whose exchanges are out of step get an error rather than a hang.
  each_piece(in, [&](char* data, int bytes, int rank, MPI_Request* request) {
    expected_.push_back(bytes);
    check_mpi(MPI_Irecv(data, bytes, MPI_BYTE, rank, MPI_ANY_TAG, group.get(), request), "MPI_Irecv");
  });
  each_piece(out, [&](const char* data, int bytes, int rank, MPI_Request* request) {
    check_mpi(MPI_Isend(data, bytes, MPI_BYTE, rank, tag, group.get(), request), "MPI_Isend");
  });
}

void Messages::wait() {
  if (requests_.empty()) return;
  statuses_.resize(requests_.size());
  const int result = MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), statuses_.data());
  requests_.clear();
  for (const MPI_Status& status : statuses_) {
    if (result == MPI_ERR_IN_STATUS && status.MPI_ERROR != MPI_ERR_PENDING) check_mpi(status.MPI_ERROR, "a message");
  }
  check_mpi(result, "MPI_Waitall");
  for (std::size_t k = 0; k < expected_.size(); ++k) {
    int bytes = 0;
    check_mpi(MPI_Get_count(&statuses_[k], MPI_BYTE, &bytes), "MPI_Get_count");
    if (statuses_[k].MPI_TAG == tag_ && bytes == expected_[k]) continue;
    throw BackendError(
        concatenate("rank ", statuses_[k].MPI_SOURCE,
                    " is in another exchange, or has failed in this one; all ranks must begin the same ones in the ",
                    "same order, and pass Rebuild::skip together"));
  }
}

void Messages::drain() noexcept {
  if (!mpi_has_finalized()) {
    for (MPI_Request& request : requests_) MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  requests_.clear();
}

void Messages::cancel() noexcept {
  if (requests_.empty()) return;
  for (MPI_Request& receive : std::span(requests_).first(expected_.size())) MPI_Cancel(&receive);
  for (MPI_Request& send : std::span(requests_).subspan(expected_.size())) MPI_Request_free(&send);
  drain();
}

}  // namespace vicinal::detail
