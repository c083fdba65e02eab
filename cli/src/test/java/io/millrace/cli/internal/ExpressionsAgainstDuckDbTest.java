package io.millrace.cli.internal;

import io.millrace.cli.internal.RandomEvents.Pace;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds random expressions to DuckDB's values. */
class ExpressionsAgainstDuckDbTest {
    private static final int ROWS = 60;
    private static final int PER_QUERY = 20;

    @ParameterizedTest
    @ValueSource(chars = {'I', 'D', 'M', 'S', 'B', 'T'})
    void everyFormOfAType(char type) throws SQLException {
        compare(new Dice("type " + type), ExpressionForms.of(type));
    }

    @Test
    void functionsThatRound() throws SQLException {
        compare(new Dice("rounded"), ExpressionForms.ROUNDED);
    }

    @Test
    void largeNumbers() throws SQLException {
        compare(new Dice("large"), ExpressionForms.LARGE);
    }

    @Test
    void conditionsInWhere() throws SQLException {
        Dice dice = new Dice("where");
        RandomSql sql = new RandomSql(dice);
        try (SideBySide both = open(dice)) {
            for (int i = 0; i < 40; i++) {
                both.compare(sql.fill("SELECT n FROM events WHERE {B} => SELECT n FROM events WHERE $1 ORDER BY n", 3));
            }
            both.assertAgreed(300);
        }
    }

    /** Each form stands outermost twice at each depth. */
    private static void compare(Dice dice, List<String> forms) throws SQLException {
        RandomSql sql = new RandomSql(dice);
        List<TwoDialects> columns = IntStream.range(0, 6 * forms.size())
                .mapToObj(i -> sql.fill(forms.get(i % forms.size()), i / forms.size() / 2)
                        .as("c" + i))
                .toList();
        try (SideBySide both = open(dice)) {
            for (int from = 0; from < columns.size(); from += PER_QUERY) {
                both.compare(TwoDialects.of("SELECT $1 FROM events => SELECT $1 FROM events ORDER BY n")
                        .with(TwoDialects.list(columns.subList(from, Math.min(columns.size(), from + PER_QUERY)))));
            }
            both.assertAgreed(columns.size() * ROWS / 4);
        }
    }

    private static SideBySide open(Dice dice) throws SQLException {
        SideBySide both = new SideBySide();
        both.load(RandomEvents.of(dice, ROWS, Pace.seconds(dice, 0), n -> "events"));
        return both;
    }
}
