#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "communicator.hpp"

namespace vicinal::detail {

/// The rows of a buffer that go to one rank, or come from it.
struct Peer {
  int rank;
  std::int64_t first, rows;
};

/// A buffer and its peers, in the order of their rows.
struct MessageBuffer {
  char* buffer;
  std::span<const Peer> peers;

  std::int64_t rows() const { return peers.empty() ? 0 : peers.back().first + peers.back().rows; }
};

/// One exchange of messages at a time.
class Messages {
 public:
  /// MPI counts in int, so longer messages go in pieces.
  explicit Messages(std::int64_t longest_piece = std::int64_t{1} << 30) : longest_piece_(longest_piece) {}
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages() { drain(); }

  /// Both sides know the sizes. `tag` is below 2^15, and names the exchange.
  void post(const RankGroup& group, const MessageBuffer& out, const MessageBuffer& in, std::int64_t row_bytes, int tag);

  /// Throws if a peer was in another exchange.
  void wait();

  /// Waits and ignores any error, so that the buffers can be freed.
  void drain() noexcept;

  /// The same where the peers may never have posted theirs. Messages that were sent stay undelivered.
  void cancel() noexcept;

 private:
  std::int64_t longest_piece_;
  std::vector<MPI_Request> requests_;  ///< The receives come first.
  std::vector<MPI_Status> statuses_;
  std::vector<int> expected_;  ///< Bytes, by receive.
  int tag_ = 0;
};

}  // namespace vicinal::detail
