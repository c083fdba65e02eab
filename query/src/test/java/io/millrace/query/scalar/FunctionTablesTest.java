package io.millrace.query.scalar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.query.QueryException;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Runs the tables of calls. A line reads {@code call => result}, and must hold again with its strings and whole numbers in
 * columns, unless its arrow is {@code ==>}. The result {@code fails ...} is a bad row. {@code refused ...} is a refusal of the
 * query, which with columns becomes a bad row.
 */
class FunctionTablesTest {
    private static final Pattern LITERAL = Pattern.compile("'((?:[^']|'')*+)'|(?<![\\w.-])-?\\d+(?![\\w.])");
    private static final List<Case> CASES = Stream.of(
                    NumberTables.MATH,
                    NumberTables.CONDITIONS,
                    TextTables.TEXT,
                    TextTables.PATTERNS,
                    TextTables.CONVERSIONS,
                    TimeTables.TIME,
                    JsonTables.JSON,
                    JsonTables.ARRAYS)
            .flatMap(String::lines)
            .map(Case::of)
            .toList();

    /** The first four derive from a row's entry in the sequence, and the last two are CAST. */
    private static final Set<String> TESTED_APART =
            Set.of("now", "current_date", "current_time", "rand", "cast", "try_cast", "geoip", "rules");

    /** The tables spell out what these do with NULL. */
    private static final Set<String> SEE_NULLS = Set.of(("coalesce if_null ifnull nvl null_if nullif if iif case_when"
                    + " is_null is_not_null is_numeric is_string is_bool is_array is_object upper lower trim ltrim rtrim"
                    + " concat concat_ws to_json json_valid array_position array_remove")
            .split(" ", -1));

    private record Case(String call, boolean alsoInColumns, String result) {
        static Case of(String line) {
            String[] sides = line.split(" ==?> ", 2);
            return new Case(sides[0], !line.contains(" ==> "), sides[1]);
        }

        boolean hasValue() {
            return !result.startsWith("fails ") && !result.startsWith("refused ");
        }

        String name() {
            return call.substring(0, call.indexOf('('));
        }

        String message() {
            return result.substring(result.indexOf(' ') + 1);
        }

        List<String> arguments() {
            List<String> arguments = new ArrayList<>();
            int start = call.indexOf('(') + 1;
            int depth = 0;
            boolean quoted = false;
            for (int at = start; depth >= 0; at++) {
                char c = call.charAt(at);
                quoted ^= c == '\'';
                depth += quoted ? 0 : c == '(' ? 1 : c == ')' ? -1 : 0;
                if (at > start && (depth < 0 || (depth == 0 && !quoted && c == ','))) {
                    arguments.add(call.substring(start, at));
                    start = at + 1;
                }
            }
            return arguments;
        }

        String inColumns(Expressions row) {
            return LITERAL.matcher(call)
                    .replaceAll(literal -> row.column(
                            literal.group(1) == null
                                    ? (Object) Long.valueOf(literal.group())
                                    : literal.group(1).replace("''", "'")));
        }
    }

    @Test
    void givesEachResultForLiterals() {
        check(CASES.stream().filter(Case::hasValue).toList(), (each, row) -> each.call);
    }

    @Test
    void givesEachResultForColumns() {
        check(
                CASES.stream()
                        .filter(each -> each.hasValue() && each.alsoInColumns)
                        .toList(),
                Case::inColumns);
    }

    @Test
    void givesNullForANullInAnyArgument() {
        List<Case> nulls = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (Case each : CASES) {
            List<String> arguments = each.arguments();
            if (!each.hasValue()
                    || SEE_NULLS.contains(each.name())
                    || !seen.add(each.name() + "/" + arguments.size())) {
                continue;
            }
            for (int i = 0; i < arguments.size(); i++) {
                // The second is of the argument's type, and is known to be NULL only when the row comes.
                for (String absent : List.of("NULL", "if(is_null(ts), " + arguments.get(i) + ")")) {
                    List<String> changed = new ArrayList<>(arguments);
                    changed.set(i, absent);
                    nulls.add(new Case(each.name() + "(" + String.join(",", changed) + ")", false, "NULL"));
                }
            }
        }
        assertThat(nulls).hasSizeGreaterThan(300);
        check(nulls, (each, row) -> each.call);
    }

    @Test
    void refusesALiteralThatCanNeverWorkAndFailsARowThatHoldsIt() {
        for (Case each : CASES.stream().filter(each -> !each.hasValue()).toList()) {
            boolean refused = each.result.startsWith("refused ");
            Expressions row = new Expressions();
            Throwable thrown = assertThatThrownBy(() -> row.result(each.call), each.call.replace("%", "%%"))
                    .hasMessageContaining(each.message())
                    .actual();
            assertThat(thrown instanceof QueryException).as("%s", each.call).isEqualTo(refused);
            if (refused && each.alsoInColumns) {
                assertThatThrownBy(() -> row.result(each.inColumns(row)), "%s", each.call)
                        .hasRootCauseInstanceOf(BadRowException.class)
                        .hasMessageContaining(each.message());
            }
        }
    }

    @Test
    void pointsAtTheArgumentThatItRefuses() {
        assertThatThrownBy(() -> new Expressions().result("date_add(ts, 1, 'eon')"))
                .isInstanceOfSatisfying(
                        QueryException.class,
                        refusal -> assertThat(refusal.column()).isEqualTo("SELECT date_add(ts, 1, '".length()));
    }

    @Test
    void hasACaseForEveryScalarFunctionAndAlias() {
        Set<FunctionDefinition.Group> others = Set.of(
                FunctionDefinition.Group.AGGREGATE, FunctionDefinition.Group.WINDOW, FunctionDefinition.Group.ANALYTIC);
        List<String> names = BuiltIns.FUNCTIONS.definitions().stream()
                .filter(definition -> !others.contains(definition.group()) && !TESTED_APART.contains(definition.name()))
                .flatMap(definition -> Stream.concat(Stream.of(definition.name()), definition.aliases().stream()))
                .toList();
        assertThat(names).doesNotHaveDuplicates();
        assertThat(CASES.stream().filter(Case::hasValue).map(Case::name).distinct())
                .containsAll(names);
    }

    private static void check(List<Case> cases, BiFunction<Case, Expressions, String> sql) {
        List<String> wrong = new ArrayList<>();
        for (int from = 0; from < cases.size(); from += 100) {
            List<Case> batch = cases.subList(from, Math.min(from + 100, cases.size()));
            Expressions row = new Expressions();
            List<String> results =
                    row.results(batch.stream().map(each -> sql.apply(each, row)).toList());
            for (int i = 0; i < batch.size(); i++) {
                if (!results.get(i).equals(batch.get(i).result)) {
                    wrong.add(batch.get(i) + " gave " + results.get(i) + "\n");
                }
            }
        }
        assertThat(wrong).isEmpty();
    }

    @Test
    void theStreamsTimeAsANumberIsATime() {
        String sql = """
                SELECT year(ms), date_add(ms, 1, 'day'), unix_timestamp(ms), from_unixtime(ms), date_trunc('day', ms)
                FROM t WITH (TIMESTAMP='ms', TIMEUNIT='ms')
                """;
        assertThat(Expressions.run(sql, Schema.builder().int64("ms").build(), List.of(List.of(1_710_079_509_120L))))
                .containsExactly(List.of(
                        "2024",
                        "2024-03-11T14:05:09.120Z",
                        "1710079509",
                        "'2024-03-10 14:05:09.120'",
                        "2024-03-10T00:00:00Z"));
    }
}
