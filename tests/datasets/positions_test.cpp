#include "datasets/formats/positions.hpp"

#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

class Positions : public InFolder {
 protected:
  Path saved(const std::string& text) {
    write_text_file(file("list.txt"), text);
    return file("list.txt");
  }
};

TEST_F(Positions, ReadTheSameHoweverTheyWereSaved) {
  for (const char* text :
       {"101 74\n58 181\n",
        "101 74\r\n58 181",
        "101 74\r58 181\r",
        "\uFEFF101,74\n58,181\n",
        "101\t74\n\n  58 ; 181 # bright\n;;\n",
        "Stars for the fit\n\nX;Y\n101;74\n58;181\n",
        "\"101\",\"74\"\n\"58\",\"181\"\n",
        "100.6 74.2 12.5\n58 181 13\n",
        "100,6;74,2\n58;180,9\n",
        "id,y,x\n1,74,101\n2,181,58\n",
        "# NUMBER X_IMAGE Y_IMAGE\n1 101 74\n2 58 181\n",
        "#   1 NUMBER  Count\n#   2 X_IMAGE  Place [pixel]\n#   3 Y_IMAGE  Place\n1 101 74\n2 58 181\n",
        "# Region file format: DS9\nimage\nbox(101,74,31,31)\nCIRCLE(58,181,5) # color=red\n",
        "x and y of the stars\n101 74\n58 181\n",
        "2 stars for the fit\n101 74\n58 181\n",
        "1.01e2, +74\n58, 181\n",
        ",x,y,flux\n0,101,74,5\n1,58,181,6\n",
        "\tx\ty\n0\t101\t74\n1\t58\t181\n",
        "id,name,x,y,peak flux\n1,,101,74,\n2,\"a, b\",58,181,not known\n",
        "x\t\ty\n101\t74\n58\t181\n",
        "id x_centroid y_centroid flux\n1 101 74 5\n2 58 181 6\n",
        "x,y\n101 74\n58 181\n",
        "No;X (pixel);Y (pixel);Note\n1;100,6;74,2;a bright star\n;;;\n2;58;181;\n"}) {
    EXPECT_EQ(read_positions(saved(text)), (std::vector<Point>{{100, 73}, {57, 180}})) << text;
  }
}

TEST_F(Positions, AreRefusedWithTheLineAndTheCause) {
  EXPECT_INPUT_ERROR(read_positions(saved("1 2\n3 x4\n")), "line 2");
  EXPECT_INPUT_ERROR(read_positions(saved("1 2\nfive six\n")), "'five' is not a number");
  EXPECT_INPUT_ERROR(read_positions(saved("1O1 74\n5 6\n")), "line 1");
  EXPECT_INPUT_ERROR(read_positions(saved("x,y\nnan,74\n5,6\n")), "line 2");
  EXPECT_INPUT_ERROR(read_positions(saved("1,2\n#N/A,74\n")), "line 2 ('#n/a,74'): a spreadsheet's error");
  EXPECT_INPUT_ERROR(read_positions(saved("1\n")), "expected x and y");
  EXPECT_INPUT_ERROR(read_positions(saved("1,234;567\n")), "decimals or thousands");
  for (const char* sky :
       {"fk5\ncircle(150.1,2.2,1)\n", "J2000\ncircle(150.1,2.2,5\")\n", "fk5;circle(150.1,2.2,1)\n",
        "RA,Dec\n150.1,2.2\n", "# 1 ALPHA_J2000 a\n# 2 DELTA_J2000 d\n150.1 2.2\n"})
    EXPECT_INPUT_ERROR(read_positions(saved(sky)), "in pixels");
  EXPECT_INPUT_ERROR(read_positions(saved("nan,74\n5,6\n")), "line 1");
  EXPECT_INPUT_ERROR(read_positions(saved("1,about 549.25,43\n2,5,6\n")), "line 1");
  EXPECT_INPUT_ERROR(read_positions(saved("id,x,y\n1,1,234,74\n")), "has 4 columns");
  EXPECT_INPUT_ERROR(read_positions(saved("id x y peak flux\n1 101 74 5\n")), "has 4 columns");
  EXPECT_INPUT_ERROR(read_positions(saved("id,column,row\n1,101,74\n")), "none are headed x and y");
  EXPECT_INPUT_ERROR(read_positions(saved("x y\n")), "no line");
  EXPECT_INPUT_ERROR(read_positions(saved(std::string("1\0 \0", 4))), "UTF-8");
}

TEST_F(Positions, BoxesIncludeBothEnds) {
  EXPECT_EQ(read_boxes(saved("regions\r\n0:9,10:29\r\n\r\n[5:6, 7:8]\r\n")),
            (std::vector<Box>{{0, 10, 10, 30}, {5, 7, 7, 9}}));
  EXPECT_INPUT_ERROR(read_boxes(saved("0:9,10\n")), "x0:x1,y0:y1");
  EXPECT_INPUT_ERROR(read_boxes(saved("O:9,0:9\n10:19,0:9\n")), "line 1");
  EXPECT_INPUT_ERROR(read_boxes(saved("9:0,1:2\n")), "backwards");
}

}  // namespace
}  // namespace reprise::test
