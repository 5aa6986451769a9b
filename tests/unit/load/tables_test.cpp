#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/game/read_game_file.hpp"
#include "core/game/read_tables.hpp"
#include "core/value/text.hpp"
#include "tests/unit/load/loading.hpp"

namespace brainyard::test {
namespace {

using testing::HasSubstr;

// The rows of the table "t" as JSON with single quotes, or the errors.
std::string table_of(std::string_view columns, std::string csv, std::string_view more_tables = "") {
  const std::string game = with_double_quotes(fmt::format(
      "{{'tables': {{'t': {{'file': 't.csv', 'key': 'id', 'columns': {{{}}}}} {}}}}}", columns, more_tables));
  const ProjectFiles files = project_of({{"g.game.json", game}, {"t.csv", std::move(csv)}});
  Diagnostics diagnostics;
  GameFile read = read_game_file(files, diagnostics).value();
  read_tables(read, files, {}, diagnostics);
  std::string text = diagnostics.empty() ? to_json(read.tables[0].rows) : "";
  for (const Diagnostic& each : diagnostics) text += to_string(each) + "\n";
  std::replace(text.begin(), text.end(), '"', '\'');
  return text;
}

std::string cell_of(std::string_view type, std::string_view text, char separator = ',') {
  const std::string rows =
      table_of(fmt::format("'id': 'int', 'v': {}", type), fmt::format("id{0}v\n1{0}{1}\n", separator, text));
  constexpr std::string_view kStart = "{'1':{'id':1,'v':";
  return rows.starts_with(kStart) ? rows.substr(kStart.size(), rows.size() - kStart.size() - 2) : rows;
}

constexpr std::string_view kMobColumns = "'id': 'int', 'name': 'string', 'max_hp': 'float', 'boss': 'bool?'";

TEST(Tables, EveryWayOfSavingOneReadsAlike) {
  for (const char* csv : {
           "id,name,max_hp,boss\n7,狼,26.5,true\n8,Bat,9,\n",
           "\xEF\xBB\xBFid,name,max_hp,boss\r\n7,狼,26.5,TRUE\r\n8,Bat,9,",
           "id,name,max_hp,boss\r7,狼,26.5,yes\r8,Bat,9\r",
           "sep=;\nid;name;max_hp;boss\n7;狼;26,5;True\n8;Bat;9,0;\n",
           "id\tname\tmax_hp\tboss\n7.0\t狼\t26,5\t1\n8\tBat\t9\t\n",
           ("Monsters, act 1;;;;\n;;;;\n\nBoss;Max HP;notes;NAME;ID\n"
            "true;26,5;\"a;\nb\";狼;7\n;;todo;;\n;9;;Bat;8\n"),
           " id , name , max_hp , boss \n 07 , \" 狼 \" , +26.5 , true\n８,Bat\xC2\xA0,9e0, \n",
           "\"id\",\"name\",\"max_hp\",\"boss\"\n\"7\",\"狼\",\"26,5\",\"true\"\n\"8\",\"Bat\",\"9\",\"\"\n",
           "id,name,max_hp,boss,notes\n7,狼,26.5,true,5\" fangs\nid,name,max_hp,boss,notes\n8,Bat,9,,\n",
       }) {
    EXPECT_EQ(table_of(kMobColumns, csv),
              "{'7':{'boss':true,'id':7,'max_hp':26.5,'name':'狼'},'8':{'id':8,'max_hp':9,'name':'Bat'}}")
        << csv;
  }
}

TEST(Tables, CellsHoldEveryType) {
  EXPECT_EQ(cell_of("'id'", "18446744073709551615.0"), "18446744073709551615");
  EXPECT_EQ(cell_of("'float'", "1.000"), "1");
  EXPECT_EQ(cell_of("'float'", "0,125", ';'), "0.125");
  EXPECT_EQ(cell_of("'float'", "1234,567", ';'), "1234.567");
  EXPECT_EQ(cell_of("'int'", "\u22125"), "-5");
  EXPECT_EQ(cell_of("'float'", "1\u00A0250\u00A0000,5", ';'), "1250000.5");
  EXPECT_THAT(cell_of("'int'", "1 2"), HasSubstr("not a number"));
  EXPECT_EQ(cell_of("'string'", "007"), "'007'");
  EXPECT_EQ(cell_of("['brave', 'calm']", "Calm"), "'calm'");
  for (const char* point : {"1.5 2", "1,5 2", "(1.5, 2)", "[1.5,2]", "1.5,2", "1,5|2"})
    EXPECT_EQ(cell_of("'vec'", point, ';'), "[1.5,2]") << point;
  EXPECT_EQ(cell_of("'vec[]'", "1 2|3 4"), "[[1,2],[3,4]]");
  EXPECT_EQ(cell_of("'string[]'", "\"bite, howl\""), "['bite','howl']");
  EXPECT_EQ(cell_of("'int[]'", "1|2|3"), "[1,2,3]");
  EXPECT_EQ(cell_of("'map'", "\"{\"\"a\"\": 1}\""), "{'a':1}");
  EXPECT_EQ(cell_of("'any'", "2,5", '\t'), "2.5");
}

TEST(Tables, WhatIsAmbiguousIsRefused) {
  EXPECT_THAT(cell_of("'float'", "\"1,234\""), HasSubstr("'1,234' is ambiguous"));
  EXPECT_THAT(cell_of("'int'", "1,234,567", ';'), HasSubstr("ambiguous"));
  EXPECT_THAT(cell_of("'int'", "1.000", ';'), HasSubstr("ambiguous"));
  EXPECT_THAT(cell_of("'float'", "-1.000", '\t'), HasSubstr("ambiguous"));
  EXPECT_THAT(cell_of("'float[]'", "1,5", ';'), HasSubstr("ambiguous"));
  EXPECT_THAT(cell_of("'id'", "1.23457E+17"), HasSubstr("rounded"));
  EXPECT_THAT(cell_of("'id'", "1,23457E+17", ';'), HasSubstr("rounded"));
  EXPECT_THAT(table_of("'id': 'int', 'v': 'float'", "id,v\n1,1.000\n2,\"2,5\"\n"),
              HasSubstr("row 2, column B (v): '1.000' is ambiguous"));
}

TEST(Tables, AnErrorNamesItsFileRowAndColumn) {
  EXPECT_EQ(table_of(kMobColumns, "Mobs\n\nid,name,max_hp,boss\n7,\"a\nb\",1,\n8,Bat,nine,\n"),
            "trees/t.csv:6:3: error: row 5, column C (max_hp): 'nine' is not a number\n");
  const auto error_in = [](const std::string& rows) {
    return table_of(kMobColumns, "id,name,max_hp,boss\n" + rows);
  };
  EXPECT_THAT(error_in("7,a,1\n7.0,b,1\n"), HasSubstr("row 3, column A (id): row 2 also has the key 7"));
  EXPECT_THAT(error_in(std::string(20000, ',')), HasSubstr("row 2 goes past the limit of 16384 columns"));
  EXPECT_THAT(error_in("7.5,a,1\n"), HasSubstr("not a whole number"));
  EXPECT_THAT(error_in("7,,1\n"), HasSubstr("row 2, column B (name): the cell is empty"));
  EXPECT_THAT(error_in("7,a,26,1,true\n"), HasSubstr("row 2, column E: the row has more cells"));
  EXPECT_THAT(error_in("7,\"a,1\n8,b,1\n"), HasSubstr("row 2, column B: the cell's quote is not closed"));
  EXPECT_THAT(error_in("7,\"a\" b,1\n8,\"c\",1\n"), HasSubstr("row 2, column B: the cell's quote"));
  EXPECT_THAT(error_in("7,\xC0\xC7,1\n"), testing::AllOf(HasSubstr("t.csv:2:"), HasSubstr("UTF-8")));
  EXPECT_THAT(table_of(kMobColumns, "id,nmae,max_hp,boss\n"),
              HasSubstr("no column 'name'; did you mean 'nmae'?"));
  EXPECT_THAT(table_of(kMobColumns, "id,name,max_hp,boss,ID\n"),
              HasSubstr("columns A and E are both headed"));
  EXPECT_THAT(table_of(kMobColumns, ""), HasSubstr("header"));
}

TEST(Tables, ACellThatNamesARowMustFindIt) {
  EXPECT_EQ(table_of("'id': 'int', 'summons': 't[]?'", "id,summons\n1,2\n2,\n3,1|4\n"),
            "trees/t.csv:4:2: error: row 4, column B (summons): the table 't' has no row 4\n");
}

TEST(Tables, AMissingFileIsReportedWhereItIsNamed) {
  EXPECT_THAT(
      table_of("'id': 'int'", "id\n", ", 'u': {'file': 'u.csv', 'key': 'k', 'columns': {'k': 'int'}}"),
      testing::AllOf(HasSubstr("g.game.json:1:"), HasSubstr("there is no file trees/u.csv")));
}

TEST(Tables, TooManyCellsAreRefusedBeforeAnyIsRead) {
  std::string columns = "'id': 'int'", csv = "id";
  for (int column = 1; column < 1000; ++column) {
    columns += fmt::format(", 'c{}': 'int?'", column);
    csv += fmt::format(",c{}", column);
  }
  for (std::uint64_t row = 0; row <= kMostTableCells / 1000; ++row) csv += "\nwrong";
  EXPECT_THAT(table_of(columns, csv),
              testing::AllOf(HasSubstr("limit of 10000000 cells"), testing::Not(HasSubstr("wrong"))));
}

}  // namespace
}  // namespace brainyard::test
