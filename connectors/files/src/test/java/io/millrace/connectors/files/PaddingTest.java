package io.millrace.connectors.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaddingTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                " id  n  value/ 00001  1   11.5/ 00002 12  112.0",
                "id n value/00001 1 11.5/00002 12 112",
                "id     n   value/-----  --  -----/00001  1   11.5 /00002  12  112  "
            })
    void paddedColumnsAreSplit(String lines) throws IOException {
        for (ReadOptions options :
                List.of(ReadOptions.defaults(), ReadOptions.defaults().delimiter(' '))) {
            assertThat(read(lines, options).rows())
                    .hasSize(2)
                    .last()
                    .asString()
                    .matches("00002\\|12(\\.0*)?\\|112(\\.0*)?");
        }
    }

    @Test
    void aPaddedValueMayHoldSingleSpaces() throws IOException {
        assertThat(read("full name   city/Ada Lee     New York/Bo          Rome")
                        .rows())
                .containsExactly("Ada Lee|New York", "Bo|Rome");
        assertThat(read("name  city/\"Ada  Lee\"  Rome/Bo  Oslo").rows()).containsExactly("Ada  Lee|Rome", "Bo|Oslo");
    }

    @Test
    void aPaddedRowWithABlankCellIsSplitByWhereItsValuesStand() throws IOException {
        Reading reading =
                read("key  name     city/a    Ada Lee  Rome/b             New York/c    Cy/d    Di       Oslo");
        assertThat(reading.rows()).containsExactly("a|Ada Lee|Rome", "b|<null>|New York", "c|Cy|<null>", "d|Di|Oslo");
    }

    @Test
    void singleSpacesMayStillEncloseAnEmptyCell() throws IOException {
        assertThat(read(
                                "name city note/Ada  x/Bo Rome y",
                                ReadOptions.defaults().delimiter(' '))
                        .rows())
                .containsExactly("Ada|<null>|x", "Bo|Rome|y");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "full name/Ada Lee/Bo Li",
                "trade time/2024-03-20 14:05:09/2024-03-20 14:05:10",
                "product name/Phone 15/Tablet 8"
            })
    void oneColumnWithSpacesStaysOne(String lines) throws IOException {
        assertThat(read(lines).rows()).hasSize(2).noneMatch(row -> row.contains("|"));
    }

    private Reading read(String lines) throws IOException {
        return read(lines, ReadOptions.defaults());
    }

    private Reading read(String lines, ReadOptions options) throws IOException {
        return Reading.of(folder.resolve("t.txt"), lines.replace('/', '\n') + "\n", options);
    }
}
