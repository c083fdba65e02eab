package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TotalsTest {
    private static final ReadOptions DEFAULTS = ReadOptions.defaults();
    private static final ReadOptions KEEP = DEFAULTS.totals(TotalsPolicy.KEEP);
    private static final ReadOptions DROP = DEFAULTS.totals(TotalsPolicy.DROP);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                ",Total,30.5",
                "TOTAL,,30.5",
                "Grand total,,30.5",
                ",**Sum:**,30.5",
                ",Total (2 items),30.5",
                "Total,-,30.5",
                "Razem,,30.5",
                ",ИТОГО:,30.5",
                "合計,,30.5"
            })
    void aLabelASumAndAHoleProveATotal(String last) throws IOException {
        String lines = "date,what,amount/2024-03-20,a,10.5/2024-03-21,b,20/" + last;
        Reading reading = file(lines, DEFAULTS);
        assertThat(reading.schema()).startsWith("date TIMESTAMP");
        assertThat(reading.rows()).hasSize(2);
        assertThat(reading.warnings()).singleElement().asString().contains("line 4", "skipped", "TotalsPolicy.KEEP");
        assertThat(file(lines, KEEP).rows()).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k,n/a,10/b,20/Total,30                       | 4
            k,n/a,10/b,20/**Total**,30                   | 4
            k,n/a,10/b,20/Total Energies,30              | 4
            k,l,n/a,x,10/b,y,20/Total Energies,,30       | 4
            k,n/a,10/b,20/Razem,30/,/                    | 4
            k,n/Ada,10/Bo,20/All,30                      | 4
            k,n/Ada,10/Bo,20/合計,30                      | 4
            k,n/Ada,7.35/Bo,12.2/Razem,19.55             | 4
            k,n/a,10/b,20/,30                            | 4
            n/7.35/12.2/19.55                            | 4
            k,n,m/Ada,10,1/Bo,20,1/Cy,5,2/Wszystko,35,4  | 5
            k,n/Shell,10/BP,20/Total,7                   | 4
            k,n/Total,30/a,10/b,20                       | 2
            k,n/a,10.4/b,200.4/East total,211/c,5        | 4
            k,ccy,n/a,USD,10/b,USD,20/Total,USD,30       | 4
            k,n,mean/a,10,2/b,20,4/Total,30,3            | 4
            k,n,mean/Ada,10,2/Bo,20,4/Overall,30,3       | 4
            k,n/a,10/b,20/Razem,30/Made in 2024,         | 4
            k,l,n/a,x,10/b,y,20/Total,,30/Average,,15    | 5
            """)
    void aRowThatMayBeOneIsRefusedUntilTheUserSays(String lines, int line) throws IOException {
        Reading refused = file(lines, DEFAULTS);
        assertThat(refused.problems())
                .singleElement()
                .asString()
                .contains("line " + line, "TotalsPolicy.DROP", "TotalsPolicy.KEEP");
        assertThat(file(lines, DROP).rows()).isEqualTo(refused.rows());
        assertThat(stream(lines, DROP).rows()).hasSameSizeAs(refused.rows());
        assertThat(file(lines, DROP).problems()).isEmpty();
        assertThat(file(lines, KEEP).rows()).hasSizeGreaterThan(refused.rows().size());
        assertThat(file(lines, KEEP).problems()).isEmpty();
        Reading live = stream(lines, DEFAULTS);
        assertThat(live.problems() + live.failure()).contains("line " + line, "TotalsPolicy.DROP");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "k,n/a,1/b,2/c,3",
                "k,n/Ada,10/Bo,20/Cy,30",
                "n/1/2/3/6",
                "k,n/a,1/b,2/c,3/a,6",
                "k,n/a,5/b,/c,0/d,5",
                "k,n,m/a,10,1/b,20,1/c,5,2/d,35,9",
                "k,n/Ada,10/Bo,20/Cy,30/Di,1",
                "k,n/a,10/b,20/c,30",
                "k,n/Ada,10/Bo,20/Suma,7",
                "k,n/Ada,10/Bo,20/Razemski,30",
                "k,n/IBM,100/NET,100",
                "k,n/Shell,10/Total,7/BP,20",
                "k,n/Shell,10/BP,20/Total Energies,7",
                "ts,symbol,n/1,SUM,10/2,IBM,20/3,SUM,30",
                "ts,n/2024-03-20,7.35/2024-03-21,12.2/2024-03-22,19.55"
            })
    void ordinaryRowsAreReadInSilence(String lines) throws IOException {
        for (Reading reading : List.of(file(lines, DEFAULTS), stream(lines, DEFAULTS))) {
            assertThat(reading.rows()).hasSize(lines.split("/").length - 1);
            assertThat(reading.warnings()).isEmpty();
            assertThat(reading.failure()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Ada   | Bo    | Razem
            ADA   | BO    | OGÓŁEM
            ada   | bo    | yhteensä
            Ada   | Bo    | Suma końcowa
            Ada   | Bo    | Genel Toplam
            Ada   | Bo    | Összesen:
            Ada   | Bo    | Gesamtergebnis
            Анна  | Борис | Итого по счёту
            Άννα  | Βίκυ  | Σύνολο
            田中  | 鈴木  | 合計金額
            민수  | 지은  | 합계
            علي   | سارة  | المجموع
            """)
    void aSumUnderAWordForTotalIsInDoubtInAnyLanguageAndPlace(String first, String second, String label)
            throws IOException {
        String rows = "name,n/" + first + ",10/" + second + ",20/";
        String many = "name,n/" + (first + ",2/").repeat(150);
        for (String lines : List.of(
                rows + label + ",30",
                rows + label + ",30/" + first + ",1",
                many + label + ",301/" + first + ",1",
                "name,n/" + first + ",10/" + label + ",10")) {
            for (Reading reading : List.of(file(lines, DEFAULTS), stream(lines, DEFAULTS))) {
                assertThat(reading.problems()).singleElement().asString().contains(label, "TotalsPolicy.DROP");
            }
        }
    }

    @Test
    void anInvoicesLinesAreNotLost() throws IOException {
        String lines = "item,amount/subtotal,100/tax,8/total,108";
        assertThat(file(lines, DEFAULTS).problems()).first().asString().contains("line 2", "TotalsPolicy.KEEP");
        assertThat(file(lines, KEEP).rows()).containsExactly("subtotal|100.0", "tax|8.0", "total|108.0");
    }

    @Test
    void totalsAreFoundPastTheSampleToo() throws IOException {
        String rows = "k,n/" + "east,2/".repeat(10_500);
        Reading reading = file(rows + "East total,21000/west,3/west,4/West total,7/Total,21007", DROP);
        assertThat(reading.rows()).hasSize(10_502);
        assertThat(reading.warnings()).last().asString().contains("skipped 3 rows of totals");
        assertThat(file(rows + "Zebra,21000/", DEFAULTS).problems())
                .singleElement()
                .asString()
                .contains("line 10502");
        assertThat(file(rows + "Zebra,21000/west,1", DEFAULTS).rows())
                .hasSize(10_502)
                .endsWith("west|1.0");
    }

    @Test
    void codesAboveATotalAreNotAdvisedToBeNumbers() throws IOException {
        Reading reading = file("id,n/007,10/008,20/Total,30", DROP);
        assertThat(reading.rows()).containsExactly("007|10.0", "008|20.0");
        assertThat(reading.warnings()).singleElement().asString().contains("row of totals");
    }

    private Reading file(String lines, ReadOptions options) throws IOException {
        return Reading.of(folder.resolve("t.csv"), lines.replace('/', '\n') + "\n", options);
    }

    private static Reading stream(String lines, ReadOptions options) throws IOException {
        return Reading.live(new ByteArrayInputStream((lines.replace('/', '\n') + "\n").getBytes(UTF_8)), options);
    }
}
