package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Source;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderProofTest {
    private static final ReadOptions DEFAULTS = ReadOptions.defaults();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "foo,bar/x,1/y,2",
                "foo,bar/x,/y,2",
                "word,n/the,5/word,3",
                "Name,City/Ada,Paris/Bo,Rome",
                "foo,bar/Ada,Paris/Bo,Rome",
                "symbol/IBM/MSFT",
                "merchant_id,Full name/m1,Ada Lee/m2,Bo Li",
                "name,2023,2024/x,1,2/y,3,4",
                "Date,1,2/2024-03-20,4.1,4.2/2024-03-21,4.1,4.3",
                "foo,bar/x,true/y,false",
                "V1,V2/1,2/3,4",
                "k,n/a,10/b,20",
                "K,V/ann,1/bob,2",
                "Name,X/a,1/b,2",
                "k,name/a,Ada/b,Bo",
                "src,dst/a,b/c,d",
                "TEAM,COACH,WINS/LIONS,SMITH,5/BEARS,JONES,6",
                "ISO,Population/DE,84/FR,68",
                "EMPNO,ENAME,JOB,SAL/7369,SMITH,CLERK,800/7499,ALLEN,SALESMAN,1600",
                "PAIR,RATE/EURUSD,1.08/GBPUSD,1.27",
                "Make,MPG/BMW,28/Ford,31",
                "Player,team,goals/Messi,psg,5/Kane,bay,7",
                "name,city/ada,paris/bo,rome",
                "card/c1/c2",
                "card/4111-xx/4222-yy",
                "symbol,exchange/IBM,NYSE/BP,LSE",
                "SYMBOL,EXCHANGE/IBM,NYSE/BP,LSE",
                "name,hobby/ada,chess/bo,golf",
                "from,to,amount/a,b,5/b,c,6",
                "from,to/EUR,USD/GBP,JPY",
                "trader,desk/ann,rates/bob,fx",
                "Names/Ada/Bo",
                "vorname,wohnort/Ada,Bonn/Bo,Ulm",
                "Imię,Miasto/Ada,Łódź/Bo,Gdańsk",
                "Miejscowość,Ludność/Łódź,5/Gdańsk,6",
                "KRAJ,KWOTA/POLSKA,5/CZECHY,6",
                "host,error/web,5/db,6",
                "symbol,market/IBM,US/BP,UK",
                "id,x,y/a,1,2/b,3,4",
                "sym,p,s/ibm,5,b/bp,6,a",
                "k,x/a,1/b,2",
                "x/1/2",
                "a,b/foo,bar/baz,qux",
                "Fund,Price (USD)/ABC,5/Def,6",
                ",open/a,1/b,2",
                "user,action/u1,login/u2,logout",
                "key,value/colour,red/size,big",
                "Team,Coach,Wins/Lions,Smith,5/Bears,Jones,6",
                "SYM,PX,SIDE/IBM,5,B/BOLT,6,S",
                "ID,weight/AB,5/CD,6",
                "ISO,Fläche,Einwohner/DE,357,84/FR,551,68",
                "名前,金額/田中,5/鈴木,6",
                "\"1\",\"2\"/5,6/7,8"
            })
    void aHeaderThatTheFileProvesNeedsNoFlag(String lines) throws IOException {
        for (Reading reading : bothWays(lines, DEFAULTS)) {
            assertThat(reading.rows()).hasSize(2);
            assertThat(reading.warnings()).noneMatch(warning -> warning.contains("header"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-03-20T14:05:09Z,ACME,2000/2024-03-20T14:05:10Z,BOLT,200", "ACME,2000/BOLT,100",
                        "Ada,1990/Bo,1991", "1,NA,x/2,5,y",
                "ACME,True/BOLT,False", "09:30,ACME/09:31,BOLT", "1,card/2,cash", "# made today/1,2/3,4",
                "20240320 140509123,1.08,1.09,0/20240320 140509456,1.07,1.09,0"
            })
    void aFirstLineOfValuesIsARow(String lines) throws IOException {
        for (Reading reading : bothWays(lines, DEFAULTS)) {
            assertThat(reading.schema()).startsWith("column1 ");
            assertThat(reading.rows()).hasSize(2);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ACME,,B/BOLT,5,S/BOLT,6,B",
                "ACME,NYSE/BOLT,LSE/COG,LSE",
                "alice/bob/carol",
                "a,email/b,sms/c,sms",
                "ACME,OPEN/BOLT,5/COG,6",
                "acme,weird,buy/bolt,5,sell/cog,6,sell",
                "A,X/B,5/C,6",
                "acme,x,b/bolt,5,s/cog,6,s",
                "acme,x,b/bolt,foo,bar/cog,baz,qux",
                "acme,x,b/bolt,y,s/cog,z,s",
                "acme,x,b/BOLT,Y,S/COG,Z,S",
                "acme,auction,b/bolt,5,s/cog,6,s",
                "acme,x/bolt,5/cog,6",
                "ada,absent/bo,5/cy,6",
                "Ada,sick/Bo,5/Cy,6",
                "Ada,No data/Bo,5/Cy,6",
                "ACME,AUCTION/BOLT,5/COG,6",
                "ACME,LIMIT,B/BOLT,5,S/COG,6,S",
                "alice,email/bob,letter/cy,letter",
                "acme,bid/bolt,ask/cog,ask",
                "Paris,City/Ohio,Province/Rome,Town",
                "Apple,Nasdaq/IBM,NYSE/BP,LSE",
                "a,x/b,y/c,z",
                "eBay/Apple/Intel",
                "ACME,x,B/BOLT,5,S/COG,6,S",
                "ACME,MKT,B/BOLT,5,S/COG,6,S",
                "ACME,Halted,B/BOLT,5,S/COG,6,S",
                "ACME,x,x/BOLT,5,6/COG,6,7",
                "ACME,x/BOLT,foo/COG,bar",
                "ACME,bid/BOLT,ask/COG,ask",
                "Ada,absent/Bo,5/Cy,6",
                "ada,unknown/bo,5/cy,6",
                "ada,#VALUE!/bo,5/cy,6",
                "u1,x/u2,5/u3,6",
                "ACME,MKT,B/BOLT,5,S/COG,6,B",
                "ACME,2000,2001/BOLT,100,101/COG,5,6",
                "A1,ACME/7,BOLT/B2,COG",
                "A1,apple/7,pear/8,fig",
                "Kansas City/Paris/Rome",
                "1,ACME,MKT/2,BOLT,5/3,COG,6"
            })
    void whereNothingProvesEitherTheFlagSettlesIt(String lines) throws IOException {
        assertThatThrownBy(() -> file(lines, DEFAULTS))
                .hasMessageContainingAll("line 1", "ReadOptions.header(true)", "ReadOptions.header(false)");
        assertThatThrownBy(() -> live(lines, DEFAULTS)).hasMessageContaining("ReadOptions.header");
        assertThat(file(lines, DEFAULTS.header(true)).rows()).hasSize(2);
        assertThat(file(lines, DEFAULTS.header(false)).rows()).hasSize(3);
    }

    @Test
    void manyRowsBelowMakeNoHeaderOfAnOddWord() {
        for (String lines :
                List.of("Ada,sick" + "/Bo,5".repeat(50), "ACME,AUCTION" + "/BOLT,5".repeat(50), "acme,x,b")) {
            assertThatThrownBy(() -> file(lines, DEFAULTS)).hasMessageContaining("ReadOptions.header");
        }
    }

    @Test
    void theNamesOfAQueryOrASchemaAreProof() throws IOException {
        String lines = "foo,bar/x,y/z,w";
        for (ReadOptions options : List.of(
                DEFAULTS.alsoRead(List.of("FOO")),
                DEFAULTS.mayRead(List.of("other", "bar")),
                DEFAULTS.schema(strings("bar")),
                DEFAULTS.schema(strings("foo", "bar")))) {
            assertThat(bothWays(lines, options))
                    .allSatisfy(reading -> assertThat(reading.rows()).containsExactly("x|y", "z|w"));
        }
        for (ReadOptions options : List.of(DEFAULTS.alsoRead(List.of("column2")), DEFAULTS.schema(strings("a", "b")))) {
            assertThat(bothWays(lines, options))
                    .allSatisfy(reading -> assertThat(reading.rows()).containsExactly("foo|bar", "x|y", "z|w"));
        }
        assertThatThrownBy(() -> file(lines, DEFAULTS.schema(strings("foo", "baz"))))
                .hasMessageContaining("ReadOptions.header");
    }

    @Test
    void aCellThatSpellsOneNameOfAWholeSchemaIsNoProof() throws IOException {
        ReadOptions options = DEFAULTS.schema(strings("p", "ex")).alsoRead(List.of("p"));
        assertThat(file("1015,P/1016,Q", options).rows()).containsExactly("1015|P", "1016|Q");
        assertThat(file("1015,p/1016,q", options).rows()).containsExactly("1015|p", "1016|q");
        assertThat(file("ACME,P,/BOLT,Q,", options).rows()).containsExactly("ACME|P", "BOLT|Q");
    }

    @Test
    void withNoHeaderASparseFirstRowIsNoTitle() throws IOException {
        assertThat(file("ACME,,/BOLT,x,S/COG,y,B", DEFAULTS.header(false)).rows())
                .hasSize(3);
        assertThat(file("ACME,,/BOLT,x,S/COG,y,B", DEFAULTS.schema(strings("k", "l", "m")))
                        .rows())
                .hasSize(3);
    }

    @Test
    void rowsThatAreAllLongerThanTheHeaderHaveFurtherColumns() throws IOException {
        String lines = "id,side/a,sell,x/b,buy,y";
        for (Reading reading : bothWays(lines, DEFAULTS)) {
            assertThat(reading.schema()).isEqualTo("id STRING, side STRING, column3 STRING");
            assertThat(reading.rows()).containsExactly("a|sell|x", "b|buy|y");
            assertThat(reading.warnings()).singleElement().asString().contains("names 2 columns", "column3");
        }
        Reading ragged = file("id,side/a,sell/b,buy,y", DEFAULTS.schema(strings("id", "side", "note")));
        assertThat(ragged.rows()).containsExactly("a|sell|<null>", "b|buy|y");
        assertThatThrownBy(() -> file("id,side/a,sell", DEFAULTS.schema(strings("id", "side", "note"))))
                .hasMessageContaining("no column 'note'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,price/a,1,5/b,2,25",
                "id,amount/a,1,234.50/b,2,000.00",
                "name,city/Lee, Ada,Paris/Li, Bo,Rome",
                "\"id\",\"size\"/\"1\",\"x\",5.5/\"2\",\"y\",6.5"
            })
    void aFurtherCellThatMayBeHalfOfAValueIsABadRow(String lines) throws IOException {
        Reading reading = file(lines, DEFAULTS);
        assertThat(reading.rows()).isEmpty();
        assertThat(reading.problems()).hasSize(2).allMatch(problem -> problem.contains("in column 3"));
    }

    @Test
    void aFollowedFileOfTextWithNoHeaderKeepsItsFirstRow() throws Exception {
        Path file = Files.writeString(folder.resolve("t.csv"), "ACME,B\nBOLT,S\n");
        try (Source source = FileSources.open(file, DEFAULTS.header(false).follow())) {
            RowWriter row = source.schema().newRow();
            assertThat(source.next(row)).isTrue();
            assertThat(Reading.spell(row)).isEqualTo("ACME|B");
            assertThat(source.next(row.clear())).isTrue();
            Files.move(file, folder.resolve("t.csv.1"));
            Files.writeString(file, "COG,B\n");
            assertThat(source.next(row.clear())).isTrue();
            assertThat(Reading.spell(row)).isEqualTo("COG|B");
        }
    }

    private static Schema strings(String... names) {
        Schema.Builder schema = Schema.builder();
        Stream.of(names).forEach(schema::string);
        return schema.build();
    }

    private List<Reading> bothWays(String lines, ReadOptions options) throws IOException {
        return List.of(file(lines, options), live(lines, options));
    }

    private Reading file(String lines, ReadOptions options) throws IOException {
        return Reading.of(folder.resolve("t.csv"), lines.replace('/', '\n') + "\n", options);
    }

    private static Reading live(String lines, ReadOptions options) throws IOException {
        return Reading.live(new ByteArrayInputStream((lines.replace('/', '\n') + "\n").getBytes(UTF_8)), options);
    }
}
