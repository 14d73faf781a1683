#include <cctype>
#include <cmath>
#include <random>
#include <utility>

#include "support.hpp"

namespace vicinal::io::test {
namespace {

using namespace std::string_view_literals;

struct Sample {
  Format format;
  const char* text;
};

// The same two atoms in the same cell.
constexpr Sample samples[] = {
    {Format::xyz,
     "2\nLattice=\"4 0 0 1 5 0 0 0 6\" Properties=species:S:1:pos:R:3 pbc=[T, T, T]\nH 0.5 1 1.5\nO 3 4 5\n"},
    {Format::lammps_data,
     "title\n\n2 atoms\n1 bonds\n2 atom types\n0 4 xlo xhi\n0 5 ylo yhi\n0 6 zlo zhi\n1 0 0 xy xz yz\n\n"
     "Atom Type Labels\n\n1 H\n2 O\n\nAtoms\n\n1 1 1 0.4 0.5 1 1.5\n2 1 2 -0.4 3 4 5\n\nBonds\n\n1 1 1 2\n"},
    {Format::lammps_dump,
     "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS xy xz yz pp pp pp\n0 5 1\n0 5 0\n0 6 0\n"
     "ITEM: ATOMS element x y z\nH 0.5 1 1.5\nO 3 4 5\n"},
};

void expect_sample(const Frame& frame) {
  EXPECT_EQ(frame.positions, (Points{{0.5, 1, 1.5}, {3, 4, 5}}));
  EXPECT_EQ(frame.species, (Names{"H", "O"}));
  EXPECT_EQ(vectors(frame), (Points{{4, 0, 0}, {1, 5, 0}, {0, 0, 6}}));
  EXPECT_EQ(periodic(frame), (Flags{true, true, true}));
}

TEST(Reader, IgnoresHowTheTextWasSaved) {
  for (const Sample& sample : samples) {
    const std::string text = sample.text;
    std::string upper = text;
    for (char& c : upper) c = static_cast<char>(std::toupper(c));
    for (const std::string& variant :
         {text, upper, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), replaced(text, " ", "\t "),
          "\xef\xbb\xbf" + text, "\n" + text, text + "\n \r\n\n", text.substr(0, text.size() - 1)}) {
      SCOPED_TRACE(variant);
      EXPECT_EQ(Reader(TemporaryFile(variant).path()).format(), sample.format);
      expect_sample(frame_of(variant));
    }
  }
}

TEST(Reader, DeliversAFrameFromAPipeThatIsStillOpen) {
  int ends[2] = {};
  ASSERT_EQ(::pipe(ends), 0);
  const std::string_view text = samples[0].text;
  ASSERT_EQ(::write(ends[1], text.data(), text.size()), std::ssize(text));
  Reader reader("/dev/fd/" + std::to_string(ends[0]));
  Frame frame;
  EXPECT_TRUE(reader.read(frame));
  EXPECT_FALSE(reader.progress());
  ::close(ends[0]);
  ::close(ends[1]);
  EXPECT_FALSE(reader.read(frame));
  expect_sample(frame);
}

TEST(Reader, StreamsAcrossBlocksWithProgress) {
  constexpr int count = 30000;
  std::string text = "1\n" + std::string(600000, 'x') + "\nH 0 0 0\n";
  for (int k = 1; k < count; ++k) text += "1\n\nH 0 0 " + std::to_string(k) + "\n";
  const TemporaryFile file(text);
  Reader opened(file.path());
  EXPECT_EQ(opened.progress(), 0.0);

  Reader reader = std::move(opened);
  Frame frame;
  for (int k = 0; k < count; ++k) {
    const auto before = reader.progress();
    ASSERT_TRUE(reader.read(frame));
    ASSERT_EQ(frame.positions.at(0)[2], k);
    ASSERT_EQ(frame.line, 3 * k + 1);
    ASSERT_GT(reader.progress(), before);
  }
  EXPECT_FALSE(reader.read(frame));
  EXPECT_EQ(reader.progress(), 1.0);
}

TEST(Reader, DoesNotReadWhatIsAppendedLater) {
  const TemporaryFile file(samples[0].text);
  Reader reader(file.path());
  std::ofstream(file.path(), std::ios::app) << samples[0].text;
  Frame frame;
  EXPECT_TRUE(reader.read(frame));
  EXPECT_FALSE(reader.read(frame));
}

TEST(Reader, SelectsFramesAndReadsNoFurther) {
  std::string text;
  for (int k = 0; k < 7; ++k) text += "1\n\nH " + std::to_string(k) + " 0 0\n";
  const auto selected = [](const std::string& frames, const FrameRange& range) {
    Ids numbers;
    for (const Frame& frame : frames_of(frames, {.frames = range})) {
      EXPECT_EQ(frame.positions.at(0)[0], frame.number);
      numbers.push_back(frame.number);
    }
    return numbers;
  };
  EXPECT_EQ(selected(text, {.start = 5}), (Ids{5, 6}));
  EXPECT_EQ(selected(text, {.start = 1, .step = 4}), (Ids{1, 5}));
  EXPECT_EQ(selected(text, {.start = 1, .step = INT64_MAX}), (Ids{1}));
  EXPECT_EQ(selected(text + "1\n", FrameRange::only(6)), (Ids{6}));
  EXPECT_EQ(selected(text + "1\n", {.stop = 9, .step = 3}), (Ids{0, 3, 6}));
  EXPECT_TRUE(fails(text, 21, "there is no frame 7: the file has 7 frames", {.frames = {.start = 7}}));
}

TEST(Reader, OptionsOverrideEveryFormat) {
  for (const Sample& sample : samples) {
    const Frame slab = frame_of(sample.text, {.pbc = Flags{true, false, true}});
    EXPECT_EQ(periodic(slab), (Flags{true, false, true}));
    EXPECT_EQ(vectors(slab), (Points{{4, 0, 0}, {1, 5, 0}, {0, 0, 6}}));
    const Frame cube = frame_of(sample.text, {.cell = Cell::cubic(9)});
    EXPECT_EQ(vectors(cube), (Points{{9, 0, 0}, {0, 9, 0}, {0, 0, 9}}));
    EXPECT_EQ(cube.positions, slab.positions);
    EXPECT_TRUE(fails(sample.text, 1, "atoms at z = 1.5 and at z = 5", {.dimensions = 2}));
  }
  EXPECT_TRUE(fails("1\n\nH 0 0 0\n", 1, "has no cell", {.pbc = Flags{true, true, false}}));
  EXPECT_TRUE(fails(samples[0].text, 0, "not a LAMMPS data file", {.atom_style = "full"}));
  for (const ReadOptions& senseless : {ReadOptions{.dimensions = 4}, ReadOptions{.atom_style = "fulll"},
                                       ReadOptions{.pbc = Flags{true, true, true}, .dimensions = 2},
                                       ReadOptions{.frames = {.start = -1}}, ReadOptions{.frames = {.step = 0}}}) {
    EXPECT_THROW(frames_of(samples[1].text, senseless), InvalidArgument);
  }
}

TEST(Reader, NamesWhatIsNotAStructureFile) {
  EXPECT_TRUE(path_fails(testing::TempDir() + "vicinal-io-missing", 0, "cannot open"));
  EXPECT_TRUE(path_fails(testing::TempDir(), 0, "directory"));
  EXPECT_TRUE(fails("", 1, "empty"));
  EXPECT_TRUE(fails(" \n\n", 1, "empty"));
  EXPECT_TRUE(fails("PK\x03\x04\0"sv, 1, "gzip"));
  EXPECT_TRUE(fails("\xff\xfe\x31\0\n\0"sv, 1, "UTF-16"));
  EXPECT_TRUE(fails("CORD\0\0\0"sv, 1, "binary"));
  EXPECT_TRUE(fails("\nA protein\n", 2, "unknown format"));
}

TEST(Reader, ShortensAndEscapesQuotedText) {
  EXPECT_TRUE(fails("\x1b" + std::string(1000, 'a'), 1, "'\\x1b" + std::string(47, 'a') + "...'"));
}

TEST(Reader, KeepsFailingAfterAnError) {
  Reader reader(TemporaryFile("1\n\nH 0 0 nan\n").path());
  Frame frame;
  EXPECT_THROW(reader.read(frame), FileError);
  EXPECT_THROW(reader.read(frame), FileError);
}

// Any exception but a FileError fails the test.
void expect_sound_or_refused(const std::string& text) {
  SCOPED_TRACE(text);
  try {
    for (const Frame& frame : frames_of(text)) {
      EXPECT_TRUE(frame.species.empty() || frame.species.size() == frame.positions.size());
      for (const auto& [x, y, z] : frame.positions)
        EXPECT_TRUE(std::isfinite(x) && std::isfinite(y) && std::isfinite(z));
    }
  } catch (const FileError& error) {
    EXPECT_GE(error.line(), 1);
  }
}

TEST(Reader, ReadsOrRefusesDamagedFiles) {
  constexpr std::string_view pieces[] = {"",  " ", "\n", "\r", "\"", "=", "[",    "]",   "#",     ":",
                                         "-", "0", "9",  "d",  "\\", ",", "\0"sv, "nan", "1e308", "99999999999"};
  std::mt19937 random(1);
  for (const Sample& sample : samples) {
    const std::string text = sample.text;
    for (std::size_t size = 0; size + 1 < text.size(); ++size) {
      EXPECT_THROW(frames_of(text.substr(0, size)), FileError) << text.substr(0, size);
    }
    for (int round = 0; round < 1000; ++round) {
      std::string damaged = text;
      for (int edit = 0; edit <= round % 3; ++edit) {
        const std::size_t at = random() % damaged.size();
        const std::size_t length = random() % 4;
        damaged.replace(at, length, pieces[random() % std::size(pieces)]);
      }
      expect_sound_or_refused(damaged);
    }
  }
}

TEST(Reader, ReadsRealFiles) {
  const std::filesystem::path folder = VICINAL_SHARED_DATA;
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << folder << " is absent";

  struct Counts {
    const char* name;
    std::size_t frames, atoms_in_last;
  };
  constexpr Counts files[] = {
      {"water_unwrapped.xyz", 1, 192},     {"ala2_solvated.xyz", 1, 622},       {"graphene_slab_frames.xyz", 35, 2},
      {"carbon_tiny_triclinic.xyz", 1, 4}, {"naphthalene_nocell.xyz", 1, 18},   {"molcrystal_frames.xyz", 3, 8},
      {"sic_lefthanded.xyz", 1, 12},       {"au923_plain.xyz", 1, 923},         {"uio66_triclinic_full.data", 1, 114},
      {"water_full_images.data", 1, 384},  {"nacl_scaled_frames.dump", 6, 512}, {"al_liquid_unscaled.dump", 1, 500},
  };
  for (const Counts& file : files) {
    const auto frames = read_all(folder / file.name);
    ASSERT_EQ(frames.size(), file.frames) << file.name;
    EXPECT_EQ(frames.back().positions.size(), file.atoms_in_last) << file.name;
  }

  // One structure in two formats. The dump has six digits.
  const Frame data = read_all(folder / "albite_triclinic_atomic.data").at(0);
  const Frame dump = read_all(folder / "albite_triclinic_scaled.dump").at(0);
  ASSERT_EQ(data.positions.size(), 17U);
  ASSERT_EQ(dump.positions.size(), 17U);
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t row = 0; row < 3; ++row) EXPECT_NEAR(data.cell.vectors[row][k], dump.cell.vectors[row][k], 1e-12);
    for (std::size_t atom = 0; atom < 17; ++atom) EXPECT_NEAR(data.positions[atom][k], dump.positions[atom][k], 1e-4);
  }
}

}  // namespace
}  // namespace vicinal::io::test
