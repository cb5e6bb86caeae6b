package org.tailfold.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the tables of cases, ~ ends a line and > is a tab. */
class TablesTest {
    @AutoClose
    private final Folder folder;

    TablesTest(@TempDir Path path) {
        this.folder = new Folder(path);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a,b~1,2.5~-3,40~",
                "a,b\r1,2.5\r-3,40",
                "\ufeffa;b\r~1;2,5\r~-3;40\r~",
                "a;b~1;2.5~-3;40",
                "a>b~1>2,5~-3>40",
                "  a    b~  1  2.5~ -3>40 ~",
                "a b~1 2,5~-3 40,0",
                "\"a\" \"b\"~1 2.5~-3 40",
                "\"a\", \"b\"~\"1\", \"2,5\"~\"-3\", \"40\"",
                "A , B ~+1, .25e1~\u22123, 4.0D+01",
                "a,b,~1,2.5,~-3,40,~,,~,,",
                "a,b~1,2.5,~-3,40,",
                ",a,b~,1,2.5~,-3,40",
                "Run 7; 5\" disk~2024~~# it's \"new~a,b~1,2.5~   ~  # half way~-3,40",
                "Run 7,~,~Rate,~a,b~1,2.5~-3,40",
                "Run 7, Monday~a,b~1,2.5~-3,40",
                "Rate,1000,~a,b,~1,2.5,~-3,40,",
                "Rate,1000~Gain,2~a,b~1,2.5~-3,40",
                "Run 7, day 2~a b~1 2.5~-3 40",
                "sep=;~a;b~1;2,5~-3;40",
                "a,b~s,m/s~1,2.5~-3,40",
                "# a b~1 2.5~-3 40",
                "# made today~# a b~# ---~1,2.5~-3,40",
                "#a,b~#s,m/s~1,2.5~-3,40",
                "# a, b~1>2.5~-3>40",
                "% a b~1 2.5~-3 40",
                "a,b,Start,Step,~No,Volt,-3e-7,5e-10~1,2.5,~-3,40,",
                "a,b~1,2.5~-3,40~End",
                "a,b~1,2.5~-3,40~,~Source: a lab,",
                "a b~1 2.5~-3 40~~See also~a: the first",
                "a,b~1,2.5~-3,40~~b: a height~~A lab, 2001-2021",
            })
    void readsEachFormAlike(String text) throws IOException {
        write(text);
        assertThat(folder.read("t.csv")).hasToString("f64[2, 2]");
        assertThat(folder.read("t.csv").toDoubleArray()).containsExactly(1, 2.5, -3, 40);
        assertThat(folder.read("t.csv:b").toDoubleArray()).containsExactly(2.5, 40);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1~2~3                           |                   | 3, 1 | 1 2 3
            1,2,3                           |                   | 1, 3 | 1 2 3
            Run 7~~1,2~3,4                  |                   | 2, 2 | 1 2 3 4
            a,b~,NA~,~***,nan~1,-inf        |                   | 4, 2 | NaN NaN NaN NaN NaN NaN 1 -Infinity
            a>b>c~1>>3                      |                   | 1, 3 | 1 NaN 3
            a,b~1,~2,                       |                   | 2, 2 | 1 NaN 2 NaN
            v~1~""~3                        | :v                | 3    | 1 NaN 3
            Run~""~v~1~3                    | :v                | 2    | 1 3
            v~""~1~3                        | :v                | 3    | NaN 1 3
            ""~1~3                          |                   | 3, 1 | NaN 1 3
            v~n/a~N/A~NULL~#N/A~2           | :v                | 5    | NaN NaN NaN NaN 2
            a b~1 2~#N/A 4                  | :a                | 2    | 1 NaN
            t,v~1970-01-02,1~,2~1970-01-01 01:00:01.5-01,3 | :t | 3    | 86400 NaN 7201.5
            1970-01-01T00:01Z~1970-01-01T00:02Z |               | 2, 1 | 60 120
            1970-01-02,1970-01-03~1970-01-03,1970-01-02 | [:,0] | 2    | 86400 172800
            land,2020-01-22,2020-01-23~A,1,2 | :2020-01-23      | 1    | 2
            # mass~1~2~~Made by hand        | :mass             | 2    | 1 2
            id,v~A,1~B,                     | :v                | 2    | 1 NaN
            id,v~A,1~~B,~C,3                | :v                | 3    | 1 NaN 3
            mass (g)~1~2                    | :mass (g)         | 2    | 1 2
            Wert~0,5~1,25~2,0               | :Wert             | 3    | 0.5 1.25 2
            Wert~0,5~1,25~2                 | :Wert             | 3    | 0.5 1.25 2
            a;b~1,234;5~2,345;6             | :a                | 2    | 1.234 2.345
            x[0],v [m/s]~1,2~3,4            | :x[0]             | 2    | 1 3
            x[0],v [m/s]~1,2~3,4            | :v [m/s][::-1]    | 2    | 4 2
            name,x,y~"Smith, J",1,2~B 7,3,4 | [:,1:]            | 2, 2 | 1 2 3 4
            when,x~2020-01-01 12 30,5       | :x                | 1    | 5
            id,x,note~A,1,~B,2,ok~C,3,      | :x                | 3    | 1 2 3
            ,0,1~0,5,6~1,7,8                | [:,1:]            | 2, 2 | 5 6 7 8
            ,v~0,5~1,7                      | :v                | 2    | 5 7
            nm,400,410~1,5,6~2,7,8          | :410              | 2    | 6 8
            a,b~1,2~3,4~5,6~Total,12        | [:-1,0]           | 3    | 1 3 5
            id,b~#1,2~#2,4~3,6              | :b                | 3    | 2 4 6
            id,b~#1,2~#2,4                  | :b                | 2    | 2 4
            tag n~#java 2~# 3~#c 4          | :n                | 2    | 2 4
            id,s,b~A,x,1~#B,"y, z",2~ #C,x,3 | :b               | 3    | 1 2 3
            id;b~A;1,5~#;2,5~#3;            | :b                | 3    | 1.5 2.5 NaN
            #1,2~#2,4~3,6                   | [:,1]             | 3    | 2 4 6
            #rate,1000~1,2~3,4              |                   | 2, 2 | 1 2 3 4
            #1,9~a,b~#s,V~1,2~# so, "on~3,4 |                   | 2, 2 | 1 2 3 4
            v~1.5~~3.5~ ~~4.5~~             | :v                | 6    | 1.5 NaN 3.5 NaN NaN 4.5
            ~1~~# note~2                    |                   | 3, 1 | 1 NaN 2
            Run 7~~1~2                      |                   | 2, 1 | 1 2
            a,b~1,2~~3,4                    | :a                | 2    | 1 3
            day,v~Mon,1~Tue,2~Total,3       | :v[:3]            | 3    | 1 2 3
            day,v~Mon,1~Tue,2~Total,3       | :v[-1]            |      | 3
            sex,v~F,1~Total,2~F,3~Total,4   | :v                | 4    | 1 2 3 4
            firm,v~Shell,1~TotalEnergies,2  | :v                | 2    | 1 2
            0,1~2.5,3.5                     | [1:]              | 1, 2 | 2.5 3.5
            0,1~2.5,3.5                     | [0:]              | 2, 2 | 0 1 2.5 3.5
            state,v~SC,1~SD,2               | :v                | 2    | 1 2
            1,2,3~4.5,5.5,6.5               | [:,0]             | 2    | 1 4.5
            Rate,1000~Gain,2~~0,1~1,2~2,3   | [2:,1]            | 3    | 1 2 3
            ,x,x~,p,q~id,,~0,1,2~1,3,4      | :q[1:]            | 2    | 2 4
            0,1~2,3                         |                   | 2, 2 | 0 1 2 3
            0~0.5~1.5                       |                   | 3, 1 | 0 0.5 1.5
            ,0~0,5.5~1,7.5                  | :0                | 2    | 5.5 7.5
            t~9007199254740993~0.5          | :t[1:]            | 1    | 0.5
            """)
    void readsAPart(String text, String part, String shape, String values) throws IOException {
        write(text);
        String source = part == null ? "t.csv" : "t.csv" + part;
        assertThat(folder.read(source)).hasToString(shape == null ? "f64[]" : "f64[" + shape + "]");
        assertThat(folder.read(source).toDoubleArray())
                .isEqualTo(Arrays.stream(values.split(" ", -1))
                        .mapToDouble(Double::parseDouble)
                        .toArray());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v~1~2~oops~4             | :v | line 4 has the text 'oops' in column 'v'
            v~1~oops                 | :v | line 3 has the text 'oops'
            v~oops~1~2               | :v | line 2 has the text 'oops'
            v~none~1~2               |    | line 2 has the text 'none'
            v~1O~1~2                 |    | line 2 has the text '1O'
            1O~1~2                   |    | line 1 has the text '1O'
            1,oops~3,4~5,6           |    | line 1 has the text 'oops' in column 2
            a,b~oops,2~3,4~5,6       |    | line 2 has the text 'oops'
            a,b~1,2~#REF!,4~5,6      |    | line 3 has the text '#REF!'
            2024-03-01~1~2           |    | line 2 has '1' in a column that mixes times and numbers
            t,v~2024-02-30,1         | :t | line 2 has the text '2024-02-30'
            a,b~1,2~paused~3,4       | :a | line 3 has 1 cell
            a,b~1,2~3,4~~Run 2~5,6   | :a | line 5 has 1 cell
            id,v~Mon,1~Tue,2~We      | :v | line 4 has 1 cell
            v~1~2~~oops              | :v | line 5 has the text 'oops'
            v (m,s),t,w~1,2,3~4,5,6  | :t | no array 't'
            a,b~1,2~a,b~3,4          |    | line 3 has the text 'a'
            a,b~1,2f~3,0x10          | :b | line 2 has the text '2f'
            a,b~1,2~3,4~5            | :a | line 4 has 1 cell ('5'), but the table has 2 columns
            oops,2~3,4~5,6           |    | line 1 has the text 'oops'
            1;2~3,4~5,6~7,8          |    | line 1 has 1 cell
            a,b~1,2~c,d,e~1,2,3~4,5,6 |   | line 2 has 2 cells
            a,b~1,2~3,4~5            |    | line 4 has 1 cell
            1,2~3,4,5~6,7,8          |    | line 1 has 2 cells
            a,b~1,2~3,4,5~6,7~8,9    |    | line 3 has 3 cells
            a,b~1,2~"3,4~5,6         |    | quote
            a>b~1,234>5              |    | line 2 has '1,234', whose comma
            a,b~"1,234",0.5          | :a | line 2 has '1,234', whose comma
            a;b~3.750;0,5            | :a | line 2 has '3.750', whose point
            Wert~0,5~1,25            |    | may be a decimal mark
            1,05~2,50                |    | may be a decimal mark
            a,a~1,2                  | :a | 2 columns are called 'a'
            a,b~1,2                  | :c | no array 'c'; it holds a, b
            a,b                      |    | no rows of numbers
            a,b~1,2~#3,4~5,6         |    | line 3 has the text '#3'
            a,b~1,2~#3,oops~5,6      | :b | line 3 has the text 'oops'
            v~1~#2~3                 |    | line 3 has the text '#2'
            d,v~Mon,1~Tue,2~Total,3  | :v | line 4 is labelled 'Total', and may sum up the rows above it; take the rows [:-1]
            d,v~Mon,1~Tue,2~Total,3  | [1:,1] | or [:3] to read it as data
            d,v~Mon,1~Tue,2~Total,3  | :v[::-1] | [:-1]
            d;v~1;1~2;2~;~Summe:;3~Mean;1 | :v | [:-3]
            n,d,v~1,a,1~2,b,2~,Grand Total,3 | :v | [:-1]
            0,1,2~10.5,20.5,30.5     |    | line 1 may be a header that numbers the columns; take the rows [1:]
            1,2,3~1.5,2.5,3~4.5,5.5,6.5~7,8.5,9.5 | | line 1 may be a header that numbers the columns
            Rate,1000~Gain,2~~0,1~1,2~2,3 | [:,1] | 'Rate', and may be a setting above the table; take the rows [2:]
            ,x,x~,p,q~id,,~0,1,2~1,3,4 | :q | 'id', and may end a header of several rows, as pandas writes; take the rows [1:]
            id,v~a,2~b,4~Mean,3~SD,1~n,2 | :v | line 4 is labelled 'Mean', and may sum up the rows above it; take the rows [:-3]
            id,v~a,2~b,4~Min,2~Median,3 | :v | line 4 is labelled 'Min'
            id,v~a,2~b,4~Std. Dev.,1 | :v | [:-1]
            0>1~7>2.0~8>3.0          | [:,0] | or [0:] to read it as data
            0~0.5~-1.0               |    | [1:]
            0,1~a,2.5~b,1.0~TOTAL,3.5 | [:,1] | [1:-1]
            t,v~9007199254740993,1~,2 | :t | line 3 has no value in column 't'
            """)
    void refusesWhatItCouldOnlyGuess(String text, String part, String words) throws IOException {
        write(text);
        folder.assertRefused(part == null ? "t.csv" : "t.csv" + part, words);
    }

    @Test
    void aLineThatEndsInTwoCarriageReturnsLeavesNoGap() throws IOException {
        write("v\r\r~1\r\r~2\r\r~\r\r~4\r\r~");
        assertThat(folder.read("t.csv:v").toDoubleArray()).isEqualTo(new double[] {1, 2, Double.NaN, 4});
    }

    @Test
    void aNamedColumnOfLargeIntegersIsExact() throws IOException {
        write("t,n,hash~" + "1,2,3~".repeat(600) + "-9007199254740993,9007199254740992,18446744073709551615");
        assertThat(folder.list("t.csv")).containsExactly("f64[601, 3]", "t: i64[601]", "n: f64[601]", "hash: u64[601]");
        assertThat(folder.read("t.csv:t[-2:]").toLongArray()).containsExactly(1, -9007199254740993L);
        assertThat(folder.read("t.csv:t[:2]")).hasToString("i64[2]");
        assertThat(folder.read("t.csv:hash[-1]").getDouble()).isEqualTo(0x1p64);
    }

    @Test
    void readsUnicodeTextAndSaysWhatIsNotUtf8() throws IOException {
        folder.write("wide.txt", "größe\tb\r\n1\t2\r\n".getBytes(UTF_16));
        assertThat(folder.read("wide.txt:größe").toDoubleArray()).containsExactly(1);
        folder.write("old.csv", "°C;b\n1,5;2\n".getBytes(ISO_8859_1));
        assertThat(folder.read("old.csv").toDoubleArray()).containsExactly(1.5, 2);
        assertThat(folder.read("old.csv:b").toDoubleArray()).containsExactly(2);
        folder.assertRefused("old.csv:°C", "the file is not UTF-8");
        assertThat(folder.list("old.csv").get(1)).contains("the file is not UTF-8");
    }

    @Test
    void readsLongRowsAndFindsLateFaults() throws IOException {
        write("0.5,".repeat(100_000) + "7");
        assertThat(folder.read("t.csv[0,100000]").getDouble()).isEqualTo(7);
        write("a,b~" + "1,2~".repeat(5000) + "3,oops");
        assertThat(folder.list("t.csv"))
                .contains("a: f64[5001]", "b: line 5002 has the text 'oops' in column 'b', where a number belongs");
    }

    private void write(String text) throws IOException {
        folder.write("t.csv", text.replace('~', '\n').replace('>', '\t').getBytes(UTF_8));
    }
}
