package io.millrace.pipelines.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.pipelines.internal.host.ParsedPipeline;
import io.millrace.query.internal.script.FieldsInUse;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceRequirementsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "cat t.csv; a b c",
                "cat t.csv | grep [.b > 1] | head 3 | cut .a; a b",
                "cat t.csv | grep word | cut .a; a b c",
                "cat t.csv | enrich { r -> echo d=[$r.c + 1] } | cut .d; c",
                "cat u.csv | join t.csv -b .a --lookup; a b c",
                "cat u.csv | join t.csv -b .a --lookup | cut .u.c .t.b; a b",
                "cat u.csv | join t.csv -b .a --lookup | cut .t; a b c",
                "cat u.csv | enrich { r -> grep t.csv [.a == $r.a] | cut .b }; a b",
                "cat u.csv | enrich { r -> grep t.csv [.a == $r.a] }; a b c"
            })
    void aPipeReadsWhatItNamesOrPassesOn(String pipe, String expected) {
        assertThat(readOf(ParsedPipeline.ofText(pipe))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "\"project\": {\"fields\": [\"t_c\"]}; a c",
                "\"aggregate\": {\"by\": [\"b\"], \"aggregates\": [\"count(*)\"]}; a b",
                "\"sql\": {\"query\": \"SELECT b FROM j\"}; a b",
                "\"filter\": {\"expression\": \"b > 1\"}; a b c",
                "\"inspector\": {}; a b c"
            })
    void aFileReadsWhatItNamesOrPassesOn(String last, String expected) {
        String file = """
                {"name": "p", "graph": {"nodes": [
                    {"id": "u", "source": {"path": "u.csv"}}, {"id": "t", "source": {"path": "t.csv"}},
                    {"id": "j", "join": {"type": "lookup", "on": ["a"]}}, {"id": "last", %s}],
                  "edges": [{"from": "u", "to": "j"}, {"from": "t", "to": "j"}, {"from": "j", "to": "last"}]}}""".formatted(last);
        assertThat(readOf(ParsedPipeline.ofFile("p.millrace.json", file))).isEqualTo(expected);
    }

    /** Those of a, b and c that it may read of t.csv. */
    private static String readOf(ParsedPipeline pipeline) {
        FlowNode source = pipeline.flow().nodesOf(FlowNode.Kind.SOURCE).stream()
                .filter(node -> node.settings().is("path", "t.csv"))
                .findFirst()
                .orElseThrow();
        FieldsInUse read =
                SourceRequirements.of(pipeline.flow(), pipeline.problems()).get(source.name()).read;
        assertThat(pipeline.problems().errors()).isZero();
        return Stream.of("a", "b", "c").filter(read::contains).collect(Collectors.joining(" "));
    }
}
