#include <vicinal/io.hpp>

#include "neighbors/runner.hpp"
#include "support/oracle.hpp"
#include "support/shared_data.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_BACKEND(RealFiles, SearchTest);

TEST_P(RealFiles, MatchTheirPublishedAnswers) {
  if (!std::filesystem::exists(shared_data())) GTEST_SKIP() << shared_data() << " is absent";
  const std::vector<ExpectedRow> rows = expected_rows();
  ASSERT_FALSE(rows.empty());
  for (const ExpectedRow& row : rows) {
    SCOPED_TRACE(row.file + ", frame " + std::to_string(row.frame) + ", cutoff " + std::to_string(row.cutoff));
    io::Reader reader(shared_data() / row.file);
    io::Frame frame;
    for (int k = 0; k <= row.frame; ++k) ASSERT_TRUE(reader.read(frame));
    EXPECT_EQ(std::ssize(frame.positions), row.atoms);

    const Problem problem{{frame.positions}, {frame.cell}, row.cutoff};
    const Answer answer = brute_force(problem);
    expect_answer(problem, {}, answer);
    double sum = 0;
    for (const Row& pairs : answer.rows) {
      for (const Neighbor& pair : pairs) sum += pair.distance;
    }
    EXPECT_EQ(answer.size(), row.pairs);
    EXPECT_NEAR(sum, row.sum_distance, 1e-10 * row.sum_distance);
    EXPECT_EQ(run(problem, {.output = Output::counts, .single_precision = true}).total, row.pairs);
  }
}

}  // namespace
}  // namespace vicinal::test
