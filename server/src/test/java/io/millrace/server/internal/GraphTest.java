package io.millrace.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.millrace.pipelines.internal.file.PipelineSchema;
import io.millrace.server.internal.api.Column;
import io.millrace.server.internal.api.PreviewRequest;
import io.millrace.server.internal.api.Problem;
import io.millrace.server.internal.api.Validation;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphTest extends ServerTest {
    private static final String TIMED = "in 'source':{'path':'payments.csv','time':'ts'}";

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '¬', textBlock = """
            'filter':{'expression':'amount BETWEEN 20 AND 70 -- the middle'}   => b,70/a,20
            'filter':{'expression':'[.card == ^a^]','invert':true}             => b,70
            'filter':{'text':'B'}                                              => b,70
            'project':{'fields':['.card','amount * 2 AS twice']}               => a,10/b,140/a,40/a,200
            'aggregate':{'by':['card'],'aggregates':['sum(amount) AS n'],'having':'.n > 20'} => b,70/a,25/a,125
            'window':{'size':'1m','aggregates':['sum(amount) AS n']}           => 00:00:00,00:01:00,95/00:01:00,00:02:00,100
            'window':{'size':'2m','slide':'1m','aggregates':['count(*) AS n']} => 23:59:00,00:01:00,3/00:00:00,00:02:00,4/00:01:00,00:03:00,1
            'window':{'type':'session','size':10,'by':['card'],'aggregates':['count(*)']} => b,00:00:02,00:00:12,1/a,00:00:01,00:00:13,2/a,00:01:04,00:01:14,1
            'window':{'type':'count','size':2,'by':['card'],'aggregates':['sum(amount)']} => a,25
            'sql':{'query':['SELECT card FROM anything','WHERE amount > 50']}  => b/a
            'materializedView':{'groupByField':'card','aggregationType':'count'} => a,1/b,1/a,2/a,3
            'materializedView':{'groupByField':'card','aggregationType':'count','enableWindowing':true,'windowSizeSeconds':60} => a,00:00:00,00:01:00,1/b,00:00:00,00:01:00,1/a,00:00:00,00:01:00,2/a,00:01:00,00:02:00,1
            """)
    void eachKindOfNodeGivesItsRowsAndFitsTheSchema(String node, String rows) {
        String json = chain("p", TIMED, "n " + node);
        assertThat(preview(json, "n").stream()
                        .map(row -> row.replaceFirst(node.startsWith("'filter'") ? "^[^,]*," : "^", "")
                                .replaceAll("\\d+-\\d+-\\d+T|Z", "")))
                .containsExactly(rows.split("/"));
        assertThat(misfitsOf(json)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '¬', textBlock = """
            'type':'lookup','keepUnmatched':true => 5,50/70,NULL/20,50/100,50
            'type':'asOf'                        => 5,10/20,10/100,50
            'within':'2s'                        => 5,10
            """)
    void aJoinTakesItsSidesFromItsEdges(String settings, String rows) throws IOException {
        served.write("limits.csv", "ts,holder,amount\n2025-01-01T00:00:00Z,a,10\n2025-01-01T00:00:30Z,a,50\n");
        String json = """
                {'name':'p','graph':{'nodes':[
                  {'id':'in','source':{'path':'payments.csv','time':'ts'}}, {'id':'limits','source':{'path':'limits.csv','time':'ts'}},
                  {'id':'j','join':{'on':['card'],'rightOn':['holder'],%s}}, {'id':'n','project':{'fields':['amount','limits_amount']}}],
                 'edges':[{'from':'limits','to':'j','side':'right'},{'from':'in','to':'j'},{'from':'j','to':'n'}]}}""".formatted(settings);
        assertThat(preview(json, "n")).containsExactly(rows.split("/"));
        assertThat(misfitsOf(json)).isEmpty();
    }

    @Test
    void aViewGoesBackFromTheWindowsOfAWrongClock() throws IOException {
        served.write("payments.csv", """
                2099-01-01T00:00:00Z,a,1
                2025-01-01T00:01:05Z,a,1
                2099-01-01T00:00:00Z,a,1
                2099-01-02T00:00:00Z,a,1
                2025-01-01T00:02:00Z,a,1
                """);
        String view = "n 'materializedView':{'groupByField':'card','aggregationType':'count',"
                + "'enableWindowing':true,'windowSizeSeconds':60}";

        assertThat(preview(chain("p", TIMED, view), "n"))
                .hasSize(9)
                .contains("a,2025-01-01T00:01:00Z,2025-01-01T00:02:00Z,2")
                .endsWith("a,2025-01-01T00:02:00Z,2025-01-01T00:03:00Z,1");
    }

    @Test
    void edgesIntoOneNodeMakeAUnionAndALimitEndsOnlyItsOwnBranch() {
        String json = """
                {'name':'p','graph':{'nodes':[{'id':'in','source':{'path':'payments.csv'}},
                  {'id':'first','sql':{'query':'SELECT card, amount FROM in LIMIT 1'}},
                  {'id':'large','sql':{'query':'SELECT amount, card FROM in WHERE amount > 90'}}, {'id':'n','inspector':{}}],
                 'edges':[{'from':'in','to':'first'},{'from':'in','to':'large'},{'from':'first','to':'n'},{'from':'large','to':'n'}]}}""";
        assertThat(preview(json, "n")).containsExactly("a,5", "a,100");
    }

    @Test
    void aViewInWindowsCountsARowALittleOutOfOrderAndCallsAnOlderOneLate() throws IOException {
        served.write("t.csv", "ts,k\n59,a\n60,a\n58,a\n130,a\n1,a\n61,a\n");
        String json = chain(
                "p",
                "in 'source':{'path':'t.csv','time':'ts','timeUnit':'s'}",
                "n 'materializedView':{'groupByField':'k','aggregationType':'count','enableWindowing':true,'windowSizeSeconds':60}");
        assertThat(preview(json, "n"))
                .extracting(row -> row.replaceAll("a,1970-01-01T00:0(.).*,", "$1 "))
                .containsExactly("0 1", "1 1", "0 2", "2 1", "1 2");
        assertThat(served.api
                        .preview(PreviewRequest.newBuilder()
                                .setFile(Served.file(json))
                                .build())
                        .getResult()
                        .getProblems(0)
                        .getMessage())
                .contains("too late, and are in no result: 1");
    }

    @Test
    void everyErrorIsGivenWithItsNodeAndPlace() {
        Validation validation = served.validate("""
                {'name':'p','graph':{'nodes':[
                {'id':'in','source':{'path':'payments.csv'}},
                {'id':'f','filter':{'expression':'.card == \\'a\\' && .amont > 1'}},
                {'id':'g','filter':{'expresion':'.amount > 1'}},
                {'id':'cut','project':{'fields':['crad','amount','amount + tip AS both']}},
                {'id':'geo','textExtractor':{'ipField':'ip'}},
                {'id':'w','window':{'size':'1 eon','aggregates':['count(*)']}},
                {'id':'out','sink':{'path':'out.csv'}}],
                'edges':[{'from':'in','to':'f'},{'from':'f','to':'g'},{'from':'g','to':'cut'},{'from':'in','to':'w'},{'from':'w','to':'out'},
                {'from':'g','to':'f'},
                {'from':'cut','to':'otu'}]}}""");
        assertThat(validation.getValid()).isFalse();
        assertThat(validation.getProblemsList())
                .extracting(problem -> problem.getLine() + ":" + problem.getColumn() + " " + problem.getNode() + " "
                        + problem.getSetting() + " " + problem.getMessage().replaceFirst("[.:] .*", ""))
                .containsExactly(
                        "3:53 f expression there is no field 'amont'",
                        "4:22 g expresion 'filter' has no setting 'expresion'",
                        "5:35 cut fields there is no field 'crad'",
                        "5:60 cut fields there is no field 'tip'",
                        "6:14 geo  Millrace has no node of the kind 'textExtractor'",
                        "7:29 w size " + validation.getProblems(5).getMessage().replaceFirst("[.:] .*", ""),
                        "10:10 f  the edges make a cycle, f -> g -> f",
                        "11:21 cut  the edge from 'cut' to 'otu' dangles, since there is no node 'otu'");
    }

    @Test
    void aQuerysInputsAndOutputHaveErrorsOfTheirOwn() {
        assertThat(served.errorsOf(
                        "{'name':'p','query':'SELECT * FROM t','inputs':{'t':'none.csv'},'output':'no/such.csv'}"))
                .extracting(error -> error.replaceFirst(":.*", ""))
                .containsExactly("t", "output");
        assertThat(served.validate("{'query':'cat t','inputs':{'t':{'path':'payments.csv','rate':'x'}}}")
                        .getProblemsList())
                .extracting(problem -> problem.getNode() + "/" + problem.getSetting())
                .containsExactly("/name", "t/rate");
    }

    /** An independent validator refuses these too, so the shipped schema is as strict as the reader. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '¬', textBlock = """
            {'query':'cat payments.csv'}                                           => needs 'name'
            {'name':'../up','query':'cat payments.csv'}                            => up to 64 letters
            {'name':'p'}                                                           => needs a 'query' or a 'graph'
            {'name':'p','query':'cat payments.csv','outptu':'a.csv'}               => Did you mean 'output'?
            {'name':'p','query':5}                                                 => 'query' is 5
            {'name':'p','query':'cat t','inputs':{'t':{'path':'payments.csv','rate':0}}} => 'rate' can't be 0
            {'name':'p','query':'cat payments.csv','onError':'ignore'}             => give one of fail, drop
            {'name':'p','graph':{'nodes':[]}}                                      => 'nodes' is empty
            {'name':'p','graph':{'nodes':[7]}}                                     => give an object
            {'name':'p','graph':{'nodes':[{'id':'a'}]}}                            => a node has one kind
            {'name':'p','graph':{'nodes':[{'inspector':{}}]}}                      => needs 'id'
            {'name':'p','graph':{'nodes':[{'id':'a','project':{}}]}}               => needs 'fields', such as
            ['name']                                                               => give an object
            """)
    void whatDoesNotFitTheSchemaIsRefused(String json, String message) {
        assertThat(served.errorsOf(json)).singleElement().asString().contains(message);
        assertThat(misfitsOf(json)).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '¬', textBlock = """
            'filter':{'expression':'amount > 1 UNION ALL SELECT * FROM x'} => write one expression
            'project':{'fields':['card FROM other']}                       => didn't expect 'FROM'
            'filter':{'expression':'.amount >'}                            => expected a .field
            'join':{'on':['card']}                                         => one edge to its left side
            'sql':{'query':'SELECT * FROM in JOIN x ON a = b'}             => no edge leads here from 'x'
            'sink':{'path':'out.csv','key':['card']}                       => 'key' for that or a topic
            'source':{'path':'payments.csv'}                               => no edge can lead to it
            'materializedView':{'groupByField':'crad'}                     => Did you mean 'card'?
            """)
    void aWrongNodeIsRefused(String node, String message) {
        assertThat(served.errorsOf(chain("p", TIMED, "n " + node)))
                .singleElement()
                .asString()
                .startsWith("n: ")
                .contains(message);
    }

    @Test
    void aFileAsPeopleTypeItReadsTheSame() {
        String typed = """
                \uFEFF{ // large ones\r
                  'Name': 'p', 'description': null,\r
                  'graph': {'nodes': [{'id':'in','Source':{'path':'payments.csv','time':'.ts','rate':'1000','schema':''}},
                    {'id':'n','window':{'type':'TUMBLING','size':'1 minute','aggregates':'count(*) AS n'}},],
                    'edges': [{'from_id':'in','to_id':'n'},]}}""";
        assertThat(preview(typed, "n"))
                .isEqualTo(preview(chain("p", TIMED, "n 'window':{'size':'1m','aggregates':['count(*)']}"), "n"))
                .hasSize(2);
    }

    @Test
    void brokenJsonAndDeepJsonAreRefusedAtTheirPlace() {
        assertThat(served.validate("{'name':'p',\n 'query' 'x'}").getProblemsList())
                .extracting(Problem::getLine, Problem::getColumn)
                .containsExactly(org.assertj.core.groups.Tuple.tuple(2, 10));
        assertThat(served.errorsOf("[".repeat(100_000)))
                .singleElement()
                .asString()
                .contains("nested more than 32");
        assertThat(served.errorsOf(" ".repeat(2 << 20)))
                .singleElement()
                .asString()
                .contains("past the limit");
    }

    @Test
    void mangledFilesGetProblemsAndNeverAnInternalError() {
        String whole = chain(
                "p",
                TIMED,
                "f 'filter':{'expression':'.amount > 1'}",
                "w 'window':{'size':'1m','by':['card'],'aggregates':['sum(amount) AS n']}",
                "v 'materializedView':{'groupByField':'card','windowSizeSeconds':5}",
                "o 'sink':{'path':'o.csv'}");
        List<MatchResult> values = Pattern.compile("'[^']*'|\\[[^\\[\\]{]*]|\\{[^{}]*}|5")
                .matcher(whole)
                .results()
                .toList();
        List<MatchResult> words =
                Pattern.compile("'[^']*'").matcher(whole).results().toList();
        List<String> others = Stream.concat(
                        words.stream().map(MatchResult::group),
                        Stream.of(
                                "null",
                                "''",
                                "[]",
                                "{}",
                                "[null]",
                                "7",
                                "true",
                                "'`'",
                                "'*'",
                                "['']",
                                "'a\\u0000'",
                                "1e999"))
                .toList();
        Random random = new Random(6);
        int refused = 0;
        for (int round = 0; round < 600; round++) {
            List<MatchResult> places = round % 2 == 0 ? values : words;
            MatchResult place = places.get(random.nextInt(places.size()));
            refused += served.validate(whole.substring(0, place.start())
                                    + others.get(random.nextInt(others.size()))
                                    + whole.substring(place.end()))
                            .getValid()
                    ? 0
                    : 1;
        }
        assertThat(refused).isGreaterThan(450);
    }

    @Test
    void aPreviewTakesPastedRowsWritesNothingAndStopsAtAnError() {
        String json = chain(
                "p",
                "in 'source':{}",
                "twice 'project':{'fields':['x * 2 AS y']}",
                "f 'filter':{'expression':'.z > 1'}",
                "out 'sink':{'path':'out.csv'}");
        Validation result = served.api
                .preview(PreviewRequest.newBuilder()
                        .setFile(Served.file(json))
                        .putSamples("in", "x\n" + "4\n".repeat(10_500))
                        .build())
                .getResult();
        assertThat(result.getNodesList())
                .extracting(node -> node.getId() + " " + node.getRowCount() + " " + node.getRowsCount())
                .containsExactly("in 10000 50", "twice 10000 50", "f 0 0", "out 0 0");
        assertThat(result.getNodes(1).getRows(0).getJson()).isEqualTo("{\"y\":8}");
        assertThat(result.getNodes(3).getColumnsList())
                .extracting(Column::getType)
                .containsExactly("NUMBER(38, 18)");
        assertThat(served.folder.resolve("out.csv")).doesNotExist();
    }

    private List<String> preview(String json, String node) {
        Validation result = served.api
                .preview(PreviewRequest.newBuilder().setFile(Served.file(json)).build())
                .getResult();
        assertThat(result.getValid()).as(result.getProblemsList().toString()).isTrue();
        return Served.textOf(result.getNodesList().stream()
                .filter(each -> each.getId().equals(node))
                .findFirst()
                .orElseThrow()
                .getRowsList());
    }

    private static List<?> misfitsOf(String json) {
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(PipelineSchema.text(), InputFormat.JSON)
                .validate(Served.file(json).getText(), InputFormat.JSON);
    }
}
