#include "engine/aim/diff.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "analyzer/lines/source_text.h"
#include "engine/aim/matching_source.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::HasSubstr;

// As in "a.c +2 -4;": lines that are added, and lines that follow a removal.
std::string Outline(const ChangedFile& file) {
  std::string text = file.path;
  for (const auto& [number, line] : file.lines) {
    if (line.is_added) absl::StrAppend(&text, " +", number);
  }
  for (const auto& [number, removed] : file.removals)
    absl::StrAppend(&text, " -", number);
  return text + ";";
}

std::string Read(absl::string_view diff) {
  const auto files = ParseDiff(diff);
  if (!files.ok()) return std::string(files.status().message());
  std::string text;
  for (const ChangedFile& file : *files) text += Outline(file);
  return text;
}

constexpr char kHunk[] = "@@ -1,3 +1,3 @@ f()\n a\n+b\n \n-c\n";
std::string Git() {
  return absl::StrCat(
      "diff --git a/src/a.c b/src/a.c\nindex 1..2 100644\n"
      "--- a/src/a.c\n+++ b/src/a.c\n",
      kHunk);
}

TEST(DiffTest, ReadsAsSavedByAnyEditor) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : Git()) utf16 += {c, '\0'};
  for (const std::string& text :
       {Git(), "\xEF\xBB\xBF" + Git(), "\n\n" + Git() + "\n\n", utf16,
        Git().substr(0, Git().size() - 1),
        Git() + "\\ No newline at end of file\n",
        absl::StrReplaceAll(Git(), {{"\n", "\r\n"}}),
        absl::StrReplaceAll(Git(), {{"\n", "\r"}}),
        absl::StrReplaceAll(Git(), {{"\n \n", "\n\n"}}),
        absl::StrReplaceAll(Git(), {{"\n+b", "\n\x1B[32m+b\x1B[m"}}),
        absl::StrReplaceAll(Git(), {{"+b", "+b\rmore"}})})
    EXPECT_EQ(Read(text), "src/a.c +2 -4;") << text;
}

TEST(DiffTest, TakesAnyPrefixAndQuotedPaths) {
  const std::pair<const char*, const char*> cases[] = {
      {"--- src/a.c\n+++ src/a.c\n", "src/a.c"},
      {"--- i/src/a.c\n+++ w/src/a.c\n", "src/a.c"},
      {"--- /tmp/lib-1.0/src/a.c\t2020-01-01\n+++ lib/src/a.c\t2020-01-02\n",
       "src/a.c"},
      {"--- ./a.c.orig\n+++ ./a.c\n", "a.c"},
      {"--- a/my dir/a.c\t\n+++ b/my dir/a.c\t\n", "my dir/a.c"},
      {"--- \"a/\\303\\251\\t.c\"\n+++ \"b/\\303\\251\\t.c\"\n",
       "\xC3\xA9\t.c"},
      {"diff --git a/x/a.c b/x/a.c\n--- /dev/null\n+++ b/x/a.c\n", "x/a.c"},
      {"diff --git b/a.c b/a.c\n--- /dev/null\n+++ b/a.c\n", "b/a.c"},
      {"diff --git a/x/a.c b/y/a.c\nrename from x/a.c\nrename to y/a.c\n"
       "--- a/x/a.c\n+++ b/y/a.c\n",
       "y/a.c"}};
  for (const auto& [header, path] : cases)
    EXPECT_EQ(Read(absl::StrCat(header, kHunk)), absl::StrCat(path, " +2 -4;"));
}

TEST(DiffTest, LeavesOutWhatHasNoLines) {
  EXPECT_EQ(Read(""), "");
  EXPECT_EQ(
      Read("diff --git a/p.png b/p.png\nBinary files a/p.png and b/p.png "
           "differ\n"
           "diff --git a/q b/q\nGIT binary patch\nliteral 1\nIcmZ?d00031\n\n"
           "diff --git a/o.c b/n.c\nrename from o.c\nrename to n.c\n"
           "diff --git a/d.c b/d.c\n--- a/d.c\n+++ /dev/null\n@@ -1 +0,0 "
           "@@\n-x\n" +
           Git()),
      "src/a.c +2 -4;");
}

TEST(DiffTest, ALineThatLooksLikeAHeaderIsALine) {
  EXPECT_EQ(
      Read("--- a\n+++ a\n@@ -5 +5 @@\n--- x\n+++ y\n@@ -9,0 +10 @@\n+z\n"),
      "a +5 +10 -5;");
}

TEST(DiffTest, ASeriesGivesTheLinesAsItsLastPatchLeavesThem) {
  const auto mail = [](const std::string& diff) {
    return "From 1 Mon Sep 17 00:00:00 2001\nSubject: x\n\n--- not a "
           "file\n---\n a.c | 1 +\n\n" +
           diff + "-- \n2.39\n\n";
  };
  EXPECT_EQ(
      Read(mail("diff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c\n@@ -9,0 +10,3 "
                "@@\n+x\n+y\n+z\n") +
           mail("diff --git a/a.c b/b.c\nrename from a.c\nrename to b.c\n") +
           mail("diff --git a/b.c b/b.c\n--- a/b.c\n+++ b/b.c\n@@ -1,0 +2,2 "
                "@@\n+p\n+q\n"
                "@@ -10,2 +12 @@\n x\n-y\n")),
      "b.c +2 +3 +12 +13;");
}

TEST(DiffTest, MistakesAreNamed) {
  const std::pair<std::string, const char*> cases[] = {
      {"1c1\n< a\n---\n> b\n", "not a unified diff"},
      {"diff --cc a.c\n", "line 1: this is the diff of a merge"},
      {"--- a\n+++ a\n@@ -1,9 +1,8 @@\n a\n", "line 4: the diff is cut off"},
      {"--- a\n+++ a\n@@ -1,2 +1,2 @@\n a\nb\n",
       "line 5: the hunk does not have"},
      {"--- a\n+++ a\n@@ -1 +1 @@\n-a\n+b\n+c\n@@ -9 +9 @@\n",
       "line 7: this hunk belongs to no file"},
      {"--- a\n+++ a\n@@ -1 +99999999999 @@\n",
       "line 3: expected a line like"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(Read(text), HasSubstr(message));
}

TEST(DiffTest, AHunkIsFoundAtAnOffsetOrRefused) {
  ChangedFile file = ParseDiff(Git())->at(0);
  EXPECT_EQ(FitTo({"a", "other", ""}, file).message(), "line 2");
  EXPECT_TRUE(FitTo({"x", "y", "\ta", "b ", ""}, file).ok());
  EXPECT_EQ(Outline(file), "src/a.c +4 -6;");
}

TEST(SourceTextTest, TellsWhatALineDefines) {
  const std::pair<const char*, const char*> lines[] = {
      {"#  define LIMIT(x) \\", "LIMIT"},
      {"  (x + 1)", "LIMIT"},
      {"static const int kTable[4] = {", "kTable"},
      {"    1, 2, /* f(x) */", "kTable"},
      {"};", "kTable"},
      {"struct Header {", "Header"},
      {"  char name[16];", "name"},
      {"};", ""},
      {"int Parse(int size) {", ""},
      {"  int local = 1;", ""},
      {"#include <a.h>", ""}};
  SourceText text;
  uint32_t number = 0;
  for (const auto& [line, name] : lines) {
    text.Add(++number, line);
    EXPECT_EQ(text.NameDefinedAt(number), name) << line;
  }
}

TEST(SourceTextTest, CommentsAndBracketsHaveNoSubstance) {
  bool is_in_comment = false;
  EXPECT_FALSE(HasSubstance(CodeOf("} else { /* a", is_in_comment)));
  EXPECT_FALSE(HasSubstance(CodeOf("b */ // c", is_in_comment)));
  EXPECT_EQ(CodeOf("f(\"/*\\\"\", 1'000); // x", is_in_comment),
            "f(\"\", 1'000);");
}

}  // namespace
}  // namespace cerebro
