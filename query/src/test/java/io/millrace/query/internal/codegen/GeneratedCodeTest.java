package io.millrace.query.internal.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.RowMapper;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.query.internal.plan.CheckedStatement;
import io.millrace.query.internal.plan.QueryPlan;
import io.millrace.query.internal.syntax.StatementParser;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.util.ClassFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedCodeTest {
    private static final int HOTSPOT_LIMIT_BYTES = 8000;
    private static final Schema SCHEMA =
            Schema.builder().int64("n").decimal("w", 38, 2).json("j").build();

    private static List<QueryPlan.Step> steps(String sql, Schema schema) {
        return new CheckedStatement(StatementParser.parse(sql), BuiltIns.FUNCTIONS)
                .plan(schema)
                .steps();
    }

    private static QueryPlan.Select select(String list, Schema schema) {
        return (QueryPlan.Select) steps("SELECT " + list + " FROM t", schema).get(0);
    }

    private static QueryPlan.Select echo(String text) {
        String name = "`" + text.replace("`", "``") + "`";
        String literal = "'" + text.replace("'", "''") + "'";
        return select(
                literal + " AS " + name + ", " + name + " = " + literal + " AS same",
                Schema.builder().string(text).build());
    }

    @Test
    void usersTextNeverReachesTheSource() {
        String harmless = echo("x").mapper().write().java(RowMapper.class);
        for (String text : List.of("\"); throw new Error(\"", "*/ } // \\u0022 \\", "$0 #1 ?0 @ %s", "'`\n\0😀")) {
            QueryPlan.Select select = echo(text);
            assertThat(select.mapper().write().java(RowMapper.class)).isEqualTo(harmless);
            Schema input = Schema.builder().string(text).build();
            Row result = select.mapper()
                    .get()
                    .map(
                            input.newRow().set(input.stringField(text), text),
                            select.output().newRow());
            assertThat(result.toMap()).containsEntry(text, text).containsEntry("same", true);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"n = % | OR", "j > % | AND", "w * % | +", "% | -", "w / % | ,", "% | ,"})
    void everyMethodIsSmallEnoughForHotSpotToCompile(String part, String separator) throws CompileException {
        String list = IntStream.range(0, 500)
                .mapToObj(i -> part.replace("%", Integer.toString(i)))
                .collect(Collectors.joining(" " + separator + " "));
        Program<RowMapper> mapper = select(list, SCHEMA).mapper();
        ClassFile compiled = mapper.compile(mapper.write()).getClassFiles()[0];
        assertThat(compiled.methodInfos.stream()
                        .flatMap(method -> Arrays.stream(method.getAttributes()))
                        .filter(ClassFile.CodeAttribute.class::isInstance)
                        .map(attribute -> ((ClassFile.CodeAttribute) attribute).code.length))
                .hasSizeGreaterThan(5)
                .allMatch(bytes -> bytes < HOTSPOT_LIMIT_BYTES);
    }

    @Test
    void compilesOnceAndGivesEachJobItsOwnInstance() {
        Program<RowMapper> mapper = select("n + 1", SCHEMA).mapper();
        assertThat(mapper.get()).isNotSameAs(mapper.get()).hasSameClassAs(mapper.get());
    }

    @Test
    void projectsAWindowsRowsOnlyForExpressions() {
        String window = " FROM t GROUP BY n, TumblingWindow(1)";
        QueryPlan.Aggregate plain = (QueryPlan.Aggregate)
                steps("SELECT sum(w) * 2, count(*)" + window, SCHEMA).get(0);
        QueryPlan.Aggregate computed = (QueryPlan.Aggregate)
                steps("SELECT sum(w * 2)" + window, SCHEMA).get(0);
        assertThat(plain.grouping().arguments()).isNull();
        assertThat(computed.grouping().arguments()).isNotNull();
    }
}
