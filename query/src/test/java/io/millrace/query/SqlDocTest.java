package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs each query in the SQL page over the page's own rows, and expects the block that follows it. */
class SqlDocTest {
    private static final Schema TRADES = Schema.builder()
            .timestamp("ts")
            .string("symbol")
            .decimal("price", 2)
            .int64("size")
            .build();

    @Test
    void everyExampleGivesWhatThePageShows() throws IOException {
        String page = Files.readString(Path.of("../docs/sql.md"));
        List<MatchResult> blocks = Pattern.compile("(?s)```(\\w+)\n(.*?)\n```")
                .matcher(page)
                .results()
                .toList();
        Object[][] rows = blocks.get(0)
                .group(2)
                .lines()
                .map(line -> line.split(","))
                .map(cells -> Queries.row(
                        Instant.parse(cells[0]), cells[1], new BigDecimal(cells[2]), Long.valueOf(cells[3])))
                .toArray(Object[][]::new);
        assertThat(page).contains(TRADES.toString());
        assertThat(blocks).hasSizeGreaterThan(2);
        for (int i = 1; i < blocks.size(); i += 2) {
            assertThat(blocks.get(i).group(1)).isEqualTo("sql");
            String sql = blocks.get(i).group(2);
            MatchResult shown = blocks.get(i + 1);
            if (shown.group(1).equals("text")) {
                assertThat(Queries.refusal(sql, TRADES)).hasMessage(shown.group(2));
            } else {
                assertThat(Queries.run(sql, TRADES, rows).stream().map(Row::toString))
                        .containsExactlyElementsOf(shown.group(2).lines().toList());
            }
        }
    }
}
