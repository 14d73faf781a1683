#include "support.hpp"

namespace vicinal::io::test {
namespace {

std::string with_comment(const std::string& comment) { return "1\n" + comment + "\nAr 1 2 3\n"; }
std::string with_pbc(const std::string& pbc) { return with_comment(R"(Lattice="4 0 0 1 5 0 2 3 6" pbc=)" + pbc); }

TEST(Xyz, ReadsFramesThatDiffer) {
  const auto frames = frames_of(
      "2\nLattice=\"4 0 0 1 5 0 2 3 6\"\nO 0 0.5 -1\nH 9 8 7\n"
      "0\n\n"
      "1\n\n6 1 2 3 extra\n");
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_EQ(frames[0].positions, (Points{{0, 0.5, -1}, {9, 8, 7}}));
  EXPECT_EQ(frames[0].species, (Names{"O", "H"}));
  EXPECT_EQ(periodic(frames[0]), (Flags{true, true, true}));
  EXPECT_EQ(frames[0].cell_line, 2);
  EXPECT_TRUE(frames[1].positions.empty());
  EXPECT_EQ(frames[2].positions, (Points{{1, 2, 3}}));
  EXPECT_EQ(periodic(frames[2]), Flags{});
  EXPECT_EQ(frames[2].line, 7);
  EXPECT_EQ(frames[2].cell_line, 0);
}

TEST(Xyz, FindsColumnsThroughProperties) {
  const Frame frame = frame_of("1\nProperties=note:S:1:force:R:3:pos:R:3:species:S:1\n\"a b\" 7 8 9 1 2 3 Si\n");
  EXPECT_EQ(frame.positions, (Points{{1, 2, 3}}));
  EXPECT_EQ(frame.species, Names{"Si"});
  EXPECT_EQ(frame_of("1\nPROPERTIES=\"Pos:R:3:Z:I:1\"\n1 2 3 14\n").species, Names{"14"});
  EXPECT_TRUE(frame_of("1\nProperties=pos:R:3\n1 2 3\n").species.empty());
}

TEST(Xyz, ReadsEveryNotationOfLattice) {
  for (const char* comment : {
           R"(Lattice="4 0 0 1 5 0 2 3 6")",
           R"(lattice = '4 0 0 1 5 0 2 3 6')",
           R"("LATTICE"={4 0 0 1 5 0 2 3 6} relaxed)",
           R"(Lattice=[4, 0, 0, 1, 5, 0, 2, 3, 6], step=1)",
           R"(relaxed Lattice=[[4, 0, 0], [1, 5, 0], [2, 3, 6]])",
           R"(Lattice=4 0 0 1 5 0 2 3 6 t=0)",
           R"(note="not \" Lattice=\"1 1 1\" here" Lattice="4 0 0 1 5 0 2 3 6")",
           R"(note="unclosed Lattice="4 0 0 1 5 0 2 3 6")",
           R"(note= Lattice="4 0 0 1 5 0 2 3 6")",
       }) {
    EXPECT_EQ(vectors(frame_of(with_comment(comment))), (Points{{4, 0, 0}, {1, 5, 0}, {2, 3, 6}})) << comment;
  }
  EXPECT_EQ(vectors(frame_of(with_comment("Lattice=[4, 5, 6]"))), (Points{{4, 0, 0}, {0, 5, 0}, {0, 0, 6}}));
}

TEST(Xyz, ReadsEverySpellingOfPbc) {
  for (const char* pbc : {"\"T F T\"", "[True, False, True]", "{true FALSE t}", "\"1 0 1\"", "TFT", "T F T", "T,F,T"}) {
    EXPECT_EQ(periodic(frame_of(with_pbc(pbc))), (Flags{true, false, true})) << pbc;
  }
  EXPECT_EQ(periodic(frame_of(with_pbc("F"))), Flags{});
  EXPECT_TRUE(fails(with_pbc("\"T T\""), 2, "pbc needs three flags"));
  EXPECT_TRUE(fails(with_comment("pbc=\"T T F\""), 2, "no Lattice"));
}

TEST(Xyz, TakesProseAsPlain) {
  for (const char* comment : {"a 5\" wafer, it's E = -3", "=== \"draft ===", "lattice = 4.05 A", "lattice=\"fcc\"",
                              "properties=unknown pbc=maybe", "x=[1, y={ z=", "3 atoms", "ITEM: TIMESTEP", "12"}) {
    const Frame frame = frame_of(with_comment(comment));
    EXPECT_EQ(frame.positions, (Points{{1, 2, 3}})) << comment;
    EXPECT_EQ(frame.cell_line, 0) << comment;
  }
}

TEST(Xyz, NeverDropsALatticeWithForeignPunctuation) {
  for (const char* comment : {"Lattice=\"4\u00a00\u00a00\u00a00\u00a04\u00a00\u00a00\u00a00\u00a04\"",
                              "Lattice=\u201c4 0 0 0 4 0 0 0 4\u201d", "T=1\u00a0Lattice=\"4 0 0 0 4 0 0 0 4\""}) {
    EXPECT_TRUE(fails(std::string("1\n") + comment + "\nH 0 0 0\n", 2, "Lattice")) << comment;
  }
}

TEST(Xyz, TellsAUsersKeysAndColumnsFromTheRealOnes) {
  for (const std::string extra : {"lattice=2.46", "lattice=hexagonal", R"(orig_lattice="4 0 0 0 4 0 0 0 4")",
                                  R"(lattice="face centred")", R"(properties="energy forces")"}) {
    EXPECT_EQ(periodic(frame_of(with_comment(extra + " Properties=species:S:1:pos:R:3"))), Flags{}) << extra;
    const Frame crystal = frame_of(with_comment(extra + R"( Lattice="4 5 6" Properties=species:S:1:pos:R:3)"));
    EXPECT_EQ(vectors(crystal), (Points{{4, 0, 0}, {0, 5, 0}, {0, 0, 6}})) << extra;
  }
  const Frame frame = frame_of("1\nProperties=Pos:R:3:species:S:1:pos:R:3:POS:R:3:id:I:1\n7 7 7 H 1 2 3 8 8 8 42\n");
  EXPECT_EQ(frame.positions, (Points{{1, 2, 3}}));
  EXPECT_EQ(frame.ids, Ids{42});
  EXPECT_TRUE(fails("2\n\n1 1 0.5 0.5 0.5\n2 1 1.5 0.5 0.5\n", 2, "Properties=id:I:1:type:I:1:pos:R:3"));
}

TEST(Xyz, SkipsWhatQm9AndScriptsPutBetweenFrames) {
  const std::string molecule = "1\ngdb 1\t157.7\t0.\nC\t1\t2\t3.5*^-1\t0.1\n4400.1\nC\tC\nInChI=1S/C\tInChI=1S/C\n";
  const auto frames = frames_of("# first\n" + molecule + "# second\n" + molecule);
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_EQ(frames[1].positions, (Points{{1, 2, 0.35}}));
  EXPECT_TRUE(fails("1\n\n6 0 0 0\n6 0 0 1\n6 0 0 2\n6 0 0 3\n", 4, "more atoms than its count"));
}

TEST(Xyz, ReadsFortranNumbers) {
  EXPECT_EQ(frame_of("2\n\nH +1.5D+01 -2.5d-1 1.0-100\nH .5 2.0+100 1e-999\n").positions,
            (Points{{15, -0.25, 1e-100}, {0.5, 2e100, 0}}));
}

TEST(Xyz, RefusesBadNumbers) {
  for (const std::string word : {"1,5", "1.0-2.0", "1.0-2", "1e", "1d", "+-1", "0x10", "*****", "1e5d2"}) {
    EXPECT_TRUE(fails("1\n\nH 0 " + word + " 0\n", 3, "malformed number '" + word + "' for the y coordinate"));
  }
  EXPECT_TRUE(fails("1\n\nH -nan 0 0\n", 3, "x coordinate is NaN"));
  EXPECT_TRUE(fails("1\n\nH 0 0 1e999\n", 3, "z coordinate is infinite"));
}

TEST(Xyz, RefusesBadCells) {
  EXPECT_TRUE(fails(with_comment(R"(Lattice="4 0 0 0 NaN 0 0 0 6")"), 2, "NaN"));
  EXPECT_TRUE(fails(with_comment(R"(Lattice="4 0 0 0 5 0 0 0")"), 2, "9 numbers"));
  EXPECT_TRUE(fails(with_comment(R"(Lattice="4 0 0 0 5 0 0 0 6)"), 2, "not closed"));
  EXPECT_TRUE(fails(with_comment(R"(Lattice="4 5 6" Lattice="7 8 9")"), 2, "twice"));
  EXPECT_TRUE(fails(with_comment(R"(Lattice=".1 .2 .3 .4 .5 .6 .7 .8 .9")"), 2, "singular"));
  EXPECT_TRUE(fails(with_comment(R"(Lattice="1 1 0 2 2 0 0 0 1" pbc="T T F")"), 2, "singular"));
  EXPECT_TRUE(fails(with_comment(R"(Lattice="4 0 0 0 5 0 0 0 0")"), 2, "singular"));
  EXPECT_EQ(periodic(frame_of(with_comment(R"(Lattice="4 0 0 0 5 0 0 0 0" pbc="T T F")"))), (Flags{true, true, false}));
}

TEST(Xyz, RefusesBadProperties) {
  EXPECT_TRUE(fails(with_comment("Properties=species:S:1:force:R:3"), 2, "no pos"));
  EXPECT_TRUE(fails(with_comment("Properties=species:S:1:pos:R"), 2, "triples"));
  EXPECT_TRUE(fails(with_comment("Properties=species:S:0:pos:R:3"), 2, "column count"));
  EXPECT_TRUE(fails(with_comment("Properties=species:S:1:pos:R:3:q:R:1"), 3, "Properties lists 5"));
}

TEST(Xyz, RefusesWrongCounts) {
  EXPECT_TRUE(fails("3\n\nH 0 0 0\nH 0 0 1\n", 4, "ends after 2 of 3 atoms"));
  EXPECT_TRUE(fails("1\n\nH 0 0 0\nH 0 0 1\n", 4, "more atoms than its count"));
  EXPECT_TRUE(fails("-1\n\n", 1, "expected an atom count"));
  EXPECT_TRUE(fails("1000000000\n\nH 0 0 0\n", 1, "cannot fit"));
  EXPECT_TRUE(fails("1073741825\n\n", 1, "2^30"));
  EXPECT_TRUE(fails("99999999999999999999999\n\n", 1, "2^30"));
}

TEST(Xyz, TakesALastLineWithoutNewlineOnlyIfComplete) {
  EXPECT_EQ(frame_of("2\n\nH 0 0 0 0.4\nH 0 0 1.25 0.4").positions[1][2], 1.25);
  EXPECT_TRUE(fails("2\n\nH 0 0 0 0.4\nH 0 0 1.2", 4, "truncated"));
  EXPECT_TRUE(fails("2\n\nH 0 0 0\nH 0 0", 4, "truncated"));
}

}  // namespace
}  // namespace vicinal::io::test
