package io.millrace.pipelines.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.pipelines.internal.host.ParsedPipeline;
import io.millrace.query.internal.script.LookupUse;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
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
                "\"match\": {\"pattern\": \"x y\", \"define\": \"y AS b > x.b\", \"measures\": \"count(*) AS n\"}; a b",
                "\"match\": {\"pattern\": \"x\", \"measures\": \"x.c AS n\"}; a c",
                "\"match\": {\"pattern\": \"x\", \"rows\": \"all\"}; a b c",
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

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "cat u.csv | join t.csv -b .a --lookup; a",
                "cat u.csv | join t.csv -b .a --to .b --lookup; b",
                "cat u.csv | enrich { r -> grep t.csv [.c == $r.a] | cut .b }; c",
                "cat u.csv | join t.csv -b .a; ''"
            })
    void aLookupGoesByItsKeysFields(String pipe, String expected) {
        assertThat(String.join(
                        " ", requirementsOf(ParsedPipeline.ofText(pipe)).lookups.sortedKeys(false)))
                .isEqualTo(expected);
    }

    @Test
    void aPlainJoinLooksUpOnlyInATableAndByItsEqualities() {
        String file = """
                {"name": "p", "graph": {"nodes": [
                  {"id": "u", "source": {"path": "u.csv"}}, {"id": "t", "source": {"path": "t.csv"}},
                  {"id": "q", "sql": {"query": "SELECT u.x FROM u JOIN t ON u.x = t.a AND t.b = u.y AND u.z > t.c"}}],
                 "edges": [{"from": "u", "to": "q"}, {"from": "t", "to": "q"}]}}""";
        LookupUse lookups = requirementsOf(ParsedPipeline.ofFile("p.millrace.json", file)).lookups;
        assertThat(lookups.sortedKeys(true)).containsExactly("a", "b");
        assertThat(lookups.sortedKeys(false)).isEmpty();
    }

    /** Those of a, b and c that it may read of t.csv. */
    private static String readOf(ParsedPipeline pipeline) {
        return Stream.of("a", "b", "c")
                .filter(requirementsOf(pipeline).read::contains)
                .collect(Collectors.joining(" "));
    }

    private static SourceRequirements requirementsOf(ParsedPipeline pipeline) {
        FlowNode source = pipeline.flow().nodesOf(FlowNode.Kind.SOURCE).stream()
                .filter(node -> node.settings().is("path", "t.csv"))
                .findFirst()
                .orElseThrow();
        SourceRequirements found =
                SourceRequirements.of(pipeline.flow(), pipeline.problems()).get(source.name());
        assertThat(pipeline.problems().errors()).isZero();
        return found;
    }
}
