package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.tooling.RecentRows;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecentRowsTest {
    private final RecentRows recent = new RecentRows(Events.SCHEMA);
    private final FlatRow row = FlatRow.allocate(Events.SCHEMA, FlatRow.MAX_BYTES);

    private void add(long value, String key) {
        recent.accept(row.clear().set(Events.VALUE, value).set(Events.KEY, key), value);
    }

    private static String spell(RecentRows.Page page) {
        return page.rows().stream().map(each -> each.get(Events.VALUE)).toList() + " to " + page.cursor() + " less "
                + page.skipped();
    }

    @Test
    void pagesFollowEachOtherAndCountWhatIsTooLarge() {
        assertThat(spell(recent.after(-1, 5))).isEqualTo("[] to 0 less 0");
        for (int i = 1; i <= 5; i++) {
            add(i, "x".repeat(i == 2 ? 65_536 : 60_000));
        }

        assertThat(spell(recent.after(0, 2))).isEqualTo("[1, 3] to 3 less 1");
        assertThat(spell(recent.after(3, 9))).isEqualTo("[4, 5] to 5 less 0");
        assertThat(spell(recent.after(-1, 2))).isEqualTo("[4, 5] to 5 less 0");
        assertThat(spell(recent.after(99, 2))).isEqualTo("[] to 5 less 0");
        add(6, "x".repeat(60_000));
        assertThat(spell(recent.after(0, 9))).isEqualTo("[3, 4, 5, 6] to 6 less 2");
    }

    @Test
    void itKeepsTheLast1024AndAllocatesNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        add(1, "a");
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 2; i <= 100_000; i++) {
            add(i, "a");
        }

        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                .as("under a byte a row")
                .isLessThan(100_000);
        assertThat(spell(recent.after(0, 1))).isEqualTo("[98977] to 98977 less 98976");
    }

    /** Short rows lose their slots first, and long ones their bytes. */
    @ParameterizedTest
    @ValueSource(ints = {1, 900})
    void aRacingWriterTearsNoRowAndEveryRowIsGivenOrCounted(int stepChars) {
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < 23; i++) {
            keys.add(String.valueOf((char) ('a' + i)).repeat(i * stepChars));
        }
        AtomicBoolean enough = new AtomicBoolean();
        CompletableFuture<Long> written = Events.inThread(() -> {
            long number = 0;
            while (!enough.get()) {
                number++;
                add(number, keys.get((int) (number % keys.size())));
            }
            return number;
        });
        long cursor = 0;
        long given = 0;
        long skipped = 0;
        try {
            while (!written.isDone() || cursor < written.join()) {
                RecentRows.Page page = recent.after(cursor, 3);
                for (Row each : page.rows()) {
                    long number = each.get(Events.VALUE);
                    assertThat(number).isBetween(cursor + 1, page.cursor());
                    assertThat(each.get(Events.KEY)).isEqualTo(keys.get((int) (number % keys.size())));
                    cursor = number;
                }
                cursor = page.cursor();
                given += page.rows().size();
                skipped += page.skipped();
                enough.set(given > 10_000);
            }
        } finally {
            enough.set(true);
        }

        assertThat(given + skipped).isEqualTo(written.join());
    }
}
