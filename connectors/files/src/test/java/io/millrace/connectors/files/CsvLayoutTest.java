package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvLayoutTest {
    private static final String CLEAN = "symbol,price,size\nIBM,181.5,300\nMSFT,-0.25,7\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                CLEAN,
                "\uFEFF" + CLEAN,
                "symbol,price,size\r\nIBM,181.5,300\r\nMSFT,-0.25,7",
                "symbol,price,size\rIBM,181.5,300\rMSFT,-0.25,7\r",
                "\n\nsymbol,price,size\n\nIBM,181.5,300\n   \n,,\nMSFT,-0.25,7\n,,\n\n",
                "symbol;price;size\nIBM;181,5;300\nMSFT;-0,25;7\n",
                "symbol\tprice\tsize\nIBM\t181.5\t300\nMSFT\t-0.25\t7\n",
                "symbol|price|size\nIBM|181.5|300\nMSFT|-0.25|7\n",
                "sep=:\nsymbol:price:size\nIBM:181.5:300\nMSFT:-0.25:7\n",
                "\"symbol\",\"price\",\"size\"\n\"IBM\",\"181.5\",\"300\"\n\"MSFT\",\"-0.25\",\"7\"\n",
                " symbol , \"price\" , size\n \"IBM\" , 181.5, 300\nMSFT , -0.25, 7 \n",
                "symbol,price,size,\nIBM,181.5,300,\nMSFT,-0.25,7,\n",
                "symbol,price,size\nIBM,181.5,300,\nMSFT,-0.25,7,\n",
                "symbol,price,size,\nIBM,181.5,300\nMSFT,-0.25,7\n",
                "Trades, March\n\n" + CLEAN,
                "Trades,,\n,,\n" + CLEAN,
                "# exported: 2024-03-10\n# by: a, b, c, d\n" + CLEAN,
                "Trades, March\nsymbol;price;size\nIBM;181,5;300\nMSFT;-0,25;7\n",
                "symbol,price,size\nIBM,181.5,300\n\uFEFFsymbol,price,size\nMSFT,-0.25,7\n"
            })
    void aTableSavedInAnotherWayGivesTheSameRows(String content) throws IOException {
        Reading file = read(content);
        Reading live = Reading.live(new ByteArrayInputStream(content.getBytes(UTF_8)), ReadOptions.defaults());
        assertThat(file.schema()).isEqualTo("symbol STRING, price NUMBER, size NUMBER");
        assertThat(live.schema()).isEqualTo("symbol STRING, price DOUBLE, size DOUBLE");
        for (Reading reading : List.of(file, live)) {
            assertThat(reading.rows()).containsExactly("IBM|181.5|300.0", "MSFT|-0.25|7.0");
            assertThat(reading.problems()).isEmpty();
        }
    }

    @Test
    void whatIsSkippedIsCounted() throws IOException {
        assertThat(read("Trades\n" + CLEAN + ",,\n" + CLEAN + "Total,,614\n").warnings())
                .satisfiesExactly(
                        title -> assertThat(title).contains("line 2 is taken as the header", "1 line", "'Trades'"),
                        total -> assertThat(total).contains("line 9", "row of totals"),
                        empty -> assertThat(empty).endsWith("skipped 1 empty row"),
                        again -> assertThat(again).endsWith("skipped 1 repeat of the header"));
        assertThat(read(CLEAN).warnings()).isEmpty();
    }

    @Test
    void unnamedAndRepeatedColumnsGetNames() throws IOException {
        Reading reading = read(",a,a,a_2,\n0,1,2,3,x\n");
        assertThat(reading.schema()).isEqualTo("column1 NUMBER, a NUMBER, a_2_ NUMBER, a_2 NUMBER, column5 STRING");
        assertThat(reading.rows()).containsExactly("0.0|1.0|2.0|3.0|x");
    }

    @Test
    void aFileWithNoHeaderKeepsItsFirstRow() throws IOException {
        Reading reading = read("IBM,1.5\nMSFT,2\n");
        assertThat(reading.schema()).isEqualTo("column1 STRING, column2 NUMBER");
        assertThat(reading.rows()).containsExactly("IBM|1.5", "MSFT|2.0");
        assertThat(reading.warnings()).singleElement().asString().contains("not a header", "ReadOptions.schema");

        Schema both = Schema.builder().string("symbol").decimal("price", 2).build();
        assertThat(Reading.of(folder.resolve("t.csv"), ReadOptions.defaults().schema(both))
                        .rows())
                .containsExactly("IBM|1.50", "MSFT|2.00");
        assertThat(read("name,2023,2024\nx,1,2\n").schema()).isEqualTo("name STRING, 2023 NUMBER, 2024 NUMBER");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"Details,Values/symbol,price", "Details,Values,/symbol,price,size", "Details,,Values/foo,bar,baz"
            })
    void aHeaderOfTwoRowsIsRefusedUntilTheUserSays(String header) throws IOException {
        String row = header.contains(",,") ? "IBM,X,5\n" : header.contains("size") ? "IBM,5,6\n" : "IBM,5\n";
        String content = header.replace('/', '\n') + "\n" + row.repeat(3);

        assertThatThrownBy(() -> read(content))
                .hasMessageContainingAll("line 2", "second row of the header", "header(true)");
        assertThatThrownBy(
                        () -> Reading.live(new ByteArrayInputStream(content.getBytes(UTF_8)), ReadOptions.defaults()))
                .hasMessageContaining("ReadOptions.header");
        assertThat(Reading.of(folder.resolve("t.csv"), ReadOptions.defaults().header(true))
                        .rows())
                .hasSize(4);
    }

    @Test
    void aTitleAboveOneColumnIsNamed() {
        assertThatThrownBy(() -> read("Report\nprice\n1\n2\n"))
                .hasMessageContainingAll("line 2", "second row of the header");
    }

    @Test
    void aSparseHeaderIsNotATitle() throws IOException {
        assertThat(read(",city\nAda,Paris\nBo,Rome\n").rows()).containsExactly("Ada|Paris", "Bo|Rome");
        assertThat(read("#,name\n1,Ada\n").schema()).isEqualTo("# NUMBER, name STRING");
    }

    @Test
    void twoDelimitersThatBothFitAreRefused() throws IOException {
        String content = "price, EUR;size\n1,5;2\n2,5;3\n";
        assertThatThrownBy(() -> read(content))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("ReadOptions.delimiter");
        assertThat(Reading.of(
                                folder.resolve("t.csv"),
                                content,
                                ReadOptions.defaults().delimiter(';'))
                        .rows())
                .containsExactly("1.5|2.0", "2.5|3.0");
    }

    @Test
    void quotedLineBreaksAreKeptAndCounted() throws IOException {
        Reading reading = read("a,b\r\n\"x\r\ny\rz\n\n\",\"\"\"\r\"\r\nshort\r\n");
        assertThat(reading.rows()).containsExactly("x\r\ny\rz\n\n|\"\r");
        assertThat(reading.problems()).singleElement().asString().contains("line 8, column 2 (b)", "'short'");
    }

    @Test
    void aBrokenRecordCostsOnlyItself() throws IOException {
        Reading reading = read("a,b\nx,1\n\"open,2\ny,3\n\"q\"q,4\nz,5,6\nw,7\nv,\"8");
        assertThat(reading.rows()).containsExactly("x|1.0", "y|3.0", "w|7.0");
        assertThat(reading.bad())
                .extracting(BadRowException::rowText)
                .containsExactly("\"open,2", "\"q\"q,4", "z,5,6", "v,\"8");
        assertThat(reading.problems())
                .satisfiesExactly(
                        open -> assertThat(open).contains("line 3", "column 1 is not closed"),
                        early -> assertThat(early).contains("line 5", "closes before the value ends"),
                        wide -> assertThat(wide).contains("line 6", "'6' in column 3"),
                        last -> assertThat(last).contains("line 8", "column 2 is not closed"));
    }

    @Test
    void aStreamsTitleIsFoundAboveAFirstRowOfTwoLines() throws IOException {
        byte[] text = "Trades\nn;note;price\n1;\"a\nb\";1,5\n2;c;2\n".getBytes(UTF_8);
        assertThat(Reading.live(new ByteArrayInputStream(text), ReadOptions.defaults())
                        .rows())
                .containsExactly("1.0|a\nb|1.5", "2.0|c|2.0");
    }

    @Test
    void aLongHeaderIsShortenedInAHint() {
        ReadOptions options = Reading.declaring("a", FieldType.DOUBLE);
        assertThatThrownBy(() -> Reading.of(folder.resolve("t.csv"), "y".repeat(50_000) + "\n1\n", options))
                .message()
                .contains("no column 'a'")
                .hasSizeLessThan(1000);
    }

    @Test
    void aCodeFenceIsNamed() throws IOException {
        assertThat(read("```csv\n" + CLEAN + "```\n").problems())
                .singleElement()
                .asString()
                .contains("line 5", "Markdown code fence");
    }

    @Test
    void emptyAndHeaderOnlyFilesHaveNoRows() throws IOException {
        ReadOptions options = Reading.declaring("ts", FieldType.TIMESTAMP).alsoRead(List.of("price", "TS"));
        Reading empty = Reading.of(folder.resolve("t.csv"), "", options);
        assertThat(empty.schema()).isEqualTo("ts TIMESTAMP, price STRING");
        assertThat(empty.rows()).isEmpty();
        assertThat(read("\n \n").rows()).isEmpty();
        assertThat(read("a;b").schema()).isEqualTo("a STRING, b STRING");
        assertThat(read("a;b").rows()).isEmpty();
    }

    private Reading read(String content) throws IOException {
        return Reading.of(folder.resolve("t.csv"), content);
    }
}
