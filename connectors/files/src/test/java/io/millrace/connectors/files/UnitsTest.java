package io.millrace.connectors.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.FieldType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                ",$,kg",
                ",USD,shares",
                ",(EUR),[km/h]",
                "Unit,-,%",
                ",--,--",
                ",-,-",
                ",,-",
                "-,-,-",
                "---,---,---",
                ",,kg",
                ",USD,crates"
            })
    void aRowOfUnitsIsNoRow(String units) throws Exception {
        String text = "k,price,weight\n" + units + "\nA,9.5,2\nB,10,3\n";
        Reading live =
                Reading.live(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), ReadOptions.defaults());
        for (Reading reading : List.of(read(text), live)) {
            assertThat(reading.rows()).containsExactly("A|9.5|2.0", "B|10.0|3.0");
            assertThat(reading.warnings()).singleElement().asString().contains("line 2", "row of units");
        }
        try (Follower follower = new Follower(folder.resolve("t.csv"))) {
            assertThat(follower.take(2)).containsExactly("A|9.5|2.0", "B|10.0|3.0");
        }
    }

    @Test
    void aFileOfOneColumnMayHaveAUnit() throws IOException {
        assertThat(read("weight\nkg\n2\n3\n").rows()).containsExactly("2.0", "3.0");
        assertThat(read("weight\n-\n2\n").rows()).containsExactly("<null>", "2.0");
    }

    @Test
    void aRowThatOnlyResemblesOneIsKept() throws IOException {
        assertThat(read("k,unit\n,kg\nA,m\n").rows()).containsExactly("<null>|kg", "A|m");
        assertThat(read("k,v\nA,-\nB,2\n").rows()).containsExactly("A|<null>", "B|2.0");
        assertThat(read("k,v\nNA,-\n1,2\n").rows()).containsExactly("<null>|<null>", "1.0|2.0");
        assertThat(read("k,v\n,NA\nB,2\n").rows()).containsExactly("<null>|<null>", "B|2.0");
        assertThat(read("k,v\n,kg\nB,2\n", FieldType.STRING).rows()).containsExactly("<null>|kg", "B|2");
    }

    @Test
    void unknownWordsInItsPlaceAreRefused() throws IOException {
        String text = "k,v\n,crates\nB,2\n";
        assertThatThrownBy(() -> read(text)).hasMessageContainingAll("line 2", "row of units", "schema(v STRING)");
        assertThat(read(text, FieldType.STRING).rows()).containsExactly("<null>|crates", "B|2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s kg", "%skg", "%s m", "%s%%", "$%s", "%s €", "%s USD", "USD %s", "%s shares"})
    void aUnitInEachCellIsRefusedUntilTheColumnIsDeclared(String form) throws IOException {
        String first = form.formatted("9.5");
        String text = "k,v\nA," + first + "\nB," + form.formatted("10") + "\n";
        assertThatThrownBy(() -> read(text))
                .hasMessageContainingAll(
                        "line 2, column 2 (v): '" + first + "'", "unit", "v NUMBER(18, 9)", "v STRING");
        assertThatThrownBy(() -> FileSources.open(
                        folder.resolve("t.csv"), ReadOptions.defaults().follow()))
                .hasMessageContaining("unit");
        assertThat(read(text, FieldType.DOUBLE).rows()).containsExactly("A|9.5", "B|10.0");
        assertThat(read(text, FieldType.STRING).rows()).startsWith("A|" + first);
        assertThat(Reading.of(folder.resolve("t.csv"), ReadOptions.defaults().alsoRead(List.of("k")))
                        .rows())
                .startsWith("A|" + first);
    }

    @Test
    void differentUnitsAreNeverDropped() throws IOException {
        String text = "k,v\nA,9 kg\nB,500 g\n";
        assertThat(read(text).warnings()).singleElement().asString().contains("different units");
        assertThat(read(text, FieldType.DOUBLE).problems()).hasSize(2);
        assertThat(read("k,v\n" + "A,9 kg\n".repeat(10_000) + "B,500 g\n", FieldType.DOUBLE)
                        .problems())
                .singleElement()
                .asString()
                .contains("'500 g'");
    }

    @Test
    void codesStayText() throws IOException {
        assertThat(read("k,v\n3D,5m\n4D,15m\n").rows()).containsExactly("3D|5m", "4D|15m");
    }

    private Reading read(String text) throws IOException {
        return Reading.of(folder.resolve("t.csv"), text);
    }

    private Reading read(String text, FieldType declared) throws IOException {
        return Reading.of(folder.resolve("t.csv"), text, Reading.declaring("v", declared));
    }
}
