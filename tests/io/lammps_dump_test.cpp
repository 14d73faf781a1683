#include "support.hpp"

namespace vicinal::io::test {
namespace {

constexpr const char* plain_box = "pp pp pp\n-1 3\n0 8\n2 4";

// A frame of one atom. The box starts on line 5, and the atom is on line 10.
std::string dump(const std::string& columns, const std::string& row, const std::string& box = plain_box) {
  return "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS " + box + "\nITEM: ATOMS " + columns + "\n" +
         row + "\n";
}

TEST(LammpsDump, ReadsEveryKindOfCoordinate) {
  const std::array<std::string, 2> cases[] = {
      {"id x y z", "1 1 10 2.5"},           {"zu id xu yu", "2.5 1 1 10"}, {"xs ys zs", "0.5 1.25 0.25"},
      {"xsu ysu zsu", "0.5 1.25 0.25"},     {"x ys zu", "1 1.25 2.5"},     {"xs ys zs x y z", "0 0 0 1 10 2.5"},
      {"x y z ix iy iz", "1 10 2.5 1 1 1"},
  };
  for (const auto& [columns, row] : cases) {
    EXPECT_EQ(frame_of(dump(columns, row)).positions, (Points{{1, 10, 2.5}})) << columns;
  }
}

TEST(LammpsDump, ReadsFramesThatDiffer) {
  const auto frames = frames_of("ITEM: UNITS\nmetal\nITEM: TIME\n0.5\n" + dump("type element x y z", "1 Cu 1 2 3") +
                                replaced(dump("x y z", ""), "ATOMS\n1", "ATOMS\n0") +
                                dump("z y x type", "1 2 3 4", "pp fm ss\n0 1\n0 2\n0 3"));
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_EQ(frames[0].species, Names{"Cu"});
  EXPECT_EQ(vectors(frames[0]), (Points{{4, 0, 0}, {0, 8, 0}, {0, 0, 2}}));
  EXPECT_EQ(frames[0].cell_line, 9);
  EXPECT_TRUE(frames[1].positions.empty());
  EXPECT_EQ(frames[1].line, 15);
  EXPECT_EQ(frames[2].positions, (Points{{3, 2, 1}}));
  EXPECT_EQ(frames[2].species, Names{"4"});
  EXPECT_EQ(periodic(frames[2]), (Flags{true, false, false}));
}

TEST(LammpsDump, TakesTheTiltsOffTheBoundingBox) {
  const std::string box = "xy xz yz pp pp pp\n-2 13 2\n1 9 -3\n2 8 -1";
  const Frame frame = frame_of(dump("xs ys zs", "0.5 0.5 0.5", box));
  EXPECT_EQ(vectors(frame), (Points{{10, 0, 0}, {2, 7, 0}, {-3, -1, 6}}));
  EXPECT_EQ(frame.positions, (Points{{5.5, 5, 5}}));
  EXPECT_TRUE(fails(dump("x ys zs", "0 0 0", box), 9, "cannot mix"));
}

TEST(LammpsDump, ReadsGeneralTriclinicBoxes) {
  const Frame frame = frame_of(dump("xs ys zs", "1 0.5 0", "abc origin pp ff pp\n4 1 0 10\n-2 6 2 20\n1 0 8 30"));
  EXPECT_EQ(vectors(frame), (Points{{4, 1, 0}, {-2, 6, 2}, {1, 0, 8}}));
  EXPECT_EQ(periodic(frame), (Flags{true, false, true}));
  EXPECT_EQ(frame.positions, (Points{{13, 24, 31}}));
}

TEST(LammpsDump, IsPeriodicWithoutFlags) {
  EXPECT_EQ(periodic(frame_of(dump("x y z", "0 0 0", "\n0 1\n0 1\n0 1"))), (Flags{true, true, true}));
  EXPECT_EQ(periodic(frame_of(dump("x y z", "0 0 0", "xy xz yz\n0 2 1\n0 1 0\n0 1 0"))), (Flags{true, true, true}));
}

TEST(LammpsDump, KnowsARunInTwoDimensions) {
  const std::string box = "pp pp pp\n0 4\n0 8\n-0.1 0.2";
  for (const std::string& text : {dump("x y z vz", "2 4 0 0", box), dump("xs ys zs", "0.5 0.5 0.333333", box),
                                  dump("x y", "2 4", box), dump("x y z", "2 4 0", "pp pp pp\n0 4\n0 8\n0 0")}) {
    const Frame flat = frame_of(text);
    EXPECT_EQ(flat.dimensions, 2) << text;
    EXPECT_EQ(periodic(flat), (Flags{true, true, false}));
    EXPECT_NEAR(flat.positions[0][2], 0, 1e-6);
  }
  for (const std::string& text :
       {dump("x y z", "2 4 0.01", box), dump("x y z vz", "2 4 0 1.5", box),
        dump("x y z", "2 4 0", "pp pp pp\n0 4\n0 8\n0 1"), dump("x y z", "0 0 0", "pp pp pp\n-1 1\n-1 1\n-1 1")}) {
    EXPECT_EQ(periodic(frame_of(text)), (Flags{true, true, true})) << text;
  }
  EXPECT_EQ(periodic(frame_of(dump("x y z", "2 4 0", box), {.dimensions = 3})), (Flags{true, true, true}));
}

TEST(LammpsDump, DoesNotProjectARunInThreeDimensionsUnasked) {
  const std::string text = dump("x y", "2 4", "pp pp pp\n0 8\n0 8\n0 8");
  EXPECT_TRUE(fails(text, 9, "--dimensions 2"));
  EXPECT_EQ(frame_of(text, {.dimensions = 2}).positions, (Points{{2, 4, 0}}));
}

TEST(LammpsDump, KeepsIdsAndSkipsComments) {
  const auto frames = frames_of("# started\n" + dump("x y z id", "1 2 3 5000000000") + "# restarted\n" +
                                dump("id x y z", "7.0 1 2 3") + dump("id x y z", "a 1 2 3") + "# done\n");
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_EQ(frames[0].ids, Ids{5000000000});
  EXPECT_EQ(frames[1].ids, Ids{7});
  EXPECT_EQ(frames[2].ids, Ids{});
}

TEST(LammpsDump, RefusesBadHeaders) {
  const std::string good = dump("x y z", "1.0 2.0 3.0");
  EXPECT_TRUE(fails(replaced(good, "0 8", "8 0"), 7, "yhi (0) must be above ylo (8)"));
  EXPECT_TRUE(fails(replaced(good, "0 8", "0 inf"), 7, "infinite"));
  EXPECT_TRUE(fails(replaced(good, "0 8", "0 8 1"), 7, "3 columns"));
  EXPECT_TRUE(fails(replaced(good, "pp pp pp", "pp pp"), 5, "boundary flags"));
  EXPECT_TRUE(fails(replaced(good, "OF ATOMS", "OF ENTRIES"), 3, "not a dump of atoms"));
  EXPECT_TRUE(fails(replaced(good, "x y z", "x vy z"), 9, "no y, yu, ys or ysu"));
  EXPECT_TRUE(fails(good + "ITEM: TIMESTEP\n10\n", 12, "truncated"));
}

TEST(LammpsDump, RefusesBadAtoms) {
  const std::string good = dump("x y z", "1.0 2.0 3.0");
  const std::string one_short = replaced(good, "ATOMS\n1", "ATOMS\n2");
  EXPECT_TRUE(fails(one_short, 10, "ends after 1 of 2 atoms"));
  EXPECT_TRUE(fails(one_short + good, 11, "starts after 1 of 2 atoms"));
  EXPECT_TRUE(fails(one_short + "4 5", 11, "truncated"));
  EXPECT_TRUE(fails(good + "4 5 6\n", 11, "more atoms than its count"));
  EXPECT_TRUE(fails(dump("x y z", "0 0 nan"), 10, "NaN"));
  EXPECT_TRUE(fails(dump("xs ys zs", "1e308 0 0"), 10, "infinite"));
}

}  // namespace
}  // namespace vicinal::io::test
