package io.millrace.cli.internal;

import io.millrace.cli.internal.RandomEvents.Pace;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Holds random joins to DuckDB's. The rows of all inputs arrive mixed, but for those of {@code fixed_table}, which come first. */
class JoinsAgainstDuckDbTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 12);

    private Dice dice = new Dice("joins");

    /** Writes the JOIN of an input under an alias, to the rows that have another. */
    private interface Joiner {
        TwoDialects join(String left, String input, String right);
    }

    /** Fields that are to be equal. Text spells a number for DuckDB only when it is cast. */
    private record Keys(List<String> left, List<String> right) {
        TwoDialects on(String a, String z) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < left.size(); i++) {
                text.append(
                                i % 2 == 0
                                        ? a + "." + left.get(i) + " = " + z + "." + right.get(i)
                                        : z + "." + right.get(i) + " = " + a + "." + left.get(i))
                        .append(i < left.size() - 1 ? " AND " : "");
            }
            return new TwoDialects(text.toString(), text.toString().replace("g_text", "g_text::DOUBLE"));
        }

        String ofRight() {
            return String.join(", ", right);
        }
    }

    @Test
    void intervalJoins() throws SQLException {
        compare("interval", () -> interval("a", "quotes", "z"), false);
    }

    @Test
    void asOfJoins() throws SQLException {
        compare("as of", () -> asOf("a", "quotes", "z"), false);
    }

    @Test
    void lookupsInATableThatChanges() throws SQLException {
        compare("lookup", () -> lookup("a", "changing_table", "z"), false);
    }

    @Test
    void chainsOfJoins() throws SQLException {
        compare(
                "chain",
                () -> {
                    List<Joiner> joiners = List.of(
                            this::interval, this::asOf, (left, input, right) -> lookup(left, "fixed_table", right));
                    int second = dice.between(0, 2);
                    // A result has the time of its left row, so only a lookup can do without that row.
                    return TwoDialects.same("$1 $2")
                            .with(
                                    dice.among(joiners).join("a", "quotes", "y"),
                                    joiners.get(second).join(second == 2 ? "y" : "a", "orders", "z"));
                },
                true);
    }

    private TwoDialects interval(String a, String input, String z) {
        int fromMs = dice.pick(-4000, -1000, 0, 500);
        String from = shifted(a, fromMs);
        String to = shifted(a, fromMs + dice.pick(0, 1500, 6000));
        String times = dice.pick(
                        "%1$s BETWEEN %2$s AND %3$s",
                        "%1$s >= %2$s AND %3$s >= %1$s",
                        "%1$s > %2$s AND %1$s <= %3$s + INTERVAL '1' SECOND",
                        "%2$s <= %1$s AND %1$s < %3$s + INTERVAL '1' SECOND")
                .formatted(z + ".ts", from, to);
        String further = dice.pick(
                        "",
                        "",
                        " AND %1$s.j < %2$s.j",
                        " AND %2$s.b",
                        " AND %1$s.i > 0",
                        " AND (%1$s.s <> %2$s.s OR %2$s.m IS NULL)")
                .formatted(a, z);
        return TwoDialects.same(dice.pick("", "INNER ", "LEFT ", "LEFT OUTER ") + "JOIN " + input + " " + z
                        + " ON $1 AND " + times + further)
                .with(keys().on(a, z));
    }

    /** DuckDB picks any one of tied rows, so it gets only the last to arrive. */
    private TwoDialects asOf(String a, String input, String z) {
        Keys keys = keys();
        String times = dice.pick("%1$s.ts >= %2$s.ts", "%2$s.ts <= %1$s.ts").formatted(a, z);
        return TwoDialects.same("ASOF " + dice.pick("", "LEFT ") + "JOIN $1 " + z + " ON $2 AND " + times)
                .with(
                        new TwoDialects(
                                input,
                                "(FROM " + input + " QUALIFY n = max(n) OVER (PARTITION BY " + keys.ofRight()
                                        + ", ts))"),
                        keys.on(a, z));
    }

    /** A table's row holds from its arrival until the next of its key. */
    private TwoDialects lookup(String a, String input, String z) {
        Keys keys = keys();
        return TwoDialects.same(dice.pick("", "LEFT ") + "JOIN $1 " + z + " ON $2 $3")
                .with(
                        new TwoDialects(
                                input,
                                "(SELECT *, lead(n, 1, 1000000) OVER (PARTITION BY " + keys.ofRight()
                                        + " ORDER BY n) AS replaced FROM " + input + ")"),
                        keys.on(a, z),
                        new TwoDialects("", "AND a.n BETWEEN " + z + ".n AND " + z + ".replaced"));
    }

    private Keys keys() {
        String left = dice.pick("g", "g_double", "g_decimal", "g_text");
        String right = dice.pick("g", "g_double", "g_decimal", "g_text");
        return switch (dice.between(0, 3)) {
            case 0 -> new Keys(List.of("k"), List.of("k"));
            case 1 -> new Keys(List.of("b", left), List.of("b", right));
            default -> new Keys(List.of(left), List.of(right));
        };
    }

    private static String shifted(String alias, int ms) {
        return alias + ".ts"
                + (ms == 0 ? "" : (ms < 0 ? " - " : " + ") + "INTERVAL '" + Math.abs(ms) + "' MILLISECOND");
    }

    /** Compares the pairs and, every other time, a window over them, which loses rows if a join lets its watermark run ahead. */
    private void compare(String name, Supplier<TwoDialects> joins, boolean chained) throws SQLException {
        dice = new Dice(name);
        try (SideBySide both = new SideBySide()) {
            for (int round = 0; round < ROUNDS; round += 4) {
                Pace pace = Pace.seconds(dice, round / 4);
                both.load(RandomEvents.of(
                        dice,
                        300,
                        pace,
                        n -> n < 20
                                ? "fixed_table"
                                : dice.pick("trades", "trades", "quotes", "quotes", "orders", "changing_table")));
                String with = " WITH (" + pace.options() + ")";
                for (int i = 0; i < 4; i++) {
                    TwoDialects from = TwoDialects.same("FROM trades a $1"
                                    + dice.pick("", "", " WHERE z.n IS NULL OR a.j > z.i", " WHERE a.i <> 0"))
                            .with(joins.get());
                    if (i % 2 == 0) {
                        String columns = "SELECT a.n AS an, z.n AS zn, " + (chained ? "y" : "a")
                                + ".n AS yn, z.ts, z.g_text, z.g_decimal, a.m * z.i, a.s || z.s ";
                        both.compareSorted(
                                TwoDialects.of(columns + "$1" + with + " => " + columns + "$1 ORDER BY 1, 2, 3")
                                        .with(from),
                                3);
                    } else {
                        String columns = "SELECT min(a.n), count(*), count(z.n), sum(z.n), sum(a.m - z.w) ";
                        both.compareSorted(
                                TwoDialects.of(columns + "$1 GROUP BY a.k, TumblingWindow('2s')" + with + " => "
                                                + columns
                                                + "$1 GROUP BY a.k, time_bucket(INTERVAL 2 SECOND, a.ts) ORDER BY 1")
                                        .with(from),
                                1);
                    }
                }
            }
            both.assertAgreed(30L * ROUNDS);
        }
    }
}
