package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.examples.PreTradeLimits.Message;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PreTradeLimitsTest {
    private final SplittableRandom random = new SplittableRandom(7);
    private final Map<Long, Long> open = new HashMap<>();
    private final List<Long> timesMs = new ArrayList<>();
    private long position;
    private long maxExposure;
    private long nowMs;

    @TempDir
    Path folder;

    @Test
    void theRecipePrintsWhatItsPageShows() throws IOException {
        List<String> printed = Printed.by(PreTradeLimits::main, folder.toString());

        assertThat(printed)
                .containsExactly(
                        "NEW 1: exposure 100, reasons [\"exposure\",\"open_orders\"]",
                        "NEW 2: exposure 100, reasons []",
                        "NEW 3: exposure 1100, reasons [\"exposure\"]",
                        "NEW 4: exposure 110, reasons []",
                        "FILL 2: exposure 110, reasons []",
                        "NEW 5: exposure 111, reasons [\"exposure\"]",
                        "CANCEL 4: exposure 100, reasons []",
                        "NEW 6: exposure 20, reasons []",
                        "CANCEL 3: BAD");
        assertThat(Files.readAllLines(Path.of("../docs/pre-trade.md"), StandardCharsets.UTF_8))
                .containsSequence(printed);
    }

    @Test
    void answersEqualAPlainReferenceThroughRetriesARebuildAndAnUpdate() throws InterruptedException {
        JournalOptions journal = JournalOptions.in(folder);
        try (Job job = PreTradeLimits.pipeline().start(JobOptions.inline().journal(journal))) {
            trade(job);
        }
        try (Job job = PreTradeLimits.pipeline()
                .version("rebuilt")
                .start(JobOptions.inline().journal(journal.rebuild()))) {
            trade(job);
            job.update(PreTradeLimits.pipeline().version("updated"));
            trade(job);
            assertThat(job.metrics().rules()).hasSize(3).allMatch(rule -> rule.hits() > 0);
        }
    }

    private void trade(Job job) {
        PreTradeLimits desk = new PreTradeLimits(job);
        for (int i = 0; i < 400; i++) {
            if (maxExposure == 0 || random.nextInt(40) == 0) {
                maxExposure = random.nextLong(50, 400);
                desk.limit("A", maxExposure, 4);
            }
            nowMs += random.nextLong(1, 300);
            long order = random.nextLong(8);
            String kind = List.of("NEW", "NEW", "FILL", "CANCEL").get(random.nextInt(4));
            long quantity = kind.equals("NEW")
                    ? random.nextLong(1, 200) * (random.nextBoolean() ? 1 : -1)
                    : Math.min(random.nextLong(1, 200), Math.abs(open.getOrDefault(order, 1L)));
            Message message = new Message(nowMs, "A", kind, order, quantity);
            String wanted = answer(message);

            assertThat(desk.check(message)).as("%s", message).isEqualTo(wanted);
            if (random.nextInt(10) == 0) {
                assertThat(desk.check(message)).isEqualTo(wanted);
            }
        }
    }

    private String answer(Message message) {
        boolean isNew = message.kind().equals("NEW");
        if (isNew == open.containsKey(message.order())) {
            return "BAD";
        }
        timesMs.add(nowMs);
        long side = Long.signum(open.computeIfAbsent(message.order(), unused -> message.quantity()));
        if (message.kind().equals("FILL")) {
            position += side * message.quantity();
            open.merge(
                    message.order(), -side * message.quantity(), (left, less) -> left + less == 0 ? null : left + less);
        } else if (!isNew) {
            open.remove(message.order());
        }
        long exposure = side * position
                + open.values().stream()
                        .mapToLong(left -> Math.max(0, side * left))
                        .sum();
        List<String> reasons = new ArrayList<>();
        if (isNew && exposure > maxExposure) {
            reasons.add("\"exposure\"");
        }
        if (isNew && open.size() > 4) {
            reasons.add("\"open_orders\"");
        }
        if (isNew && timesMs.stream().filter(timeMs -> timeMs >= nowMs - 1000).count() > 5) {
            reasons.add("\"throttle\"");
        }
        if (!reasons.isEmpty()) {
            open.remove(message.order());
        }
        return "exposure " + exposure + ", reasons [" + String.join(",", reasons) + "]";
    }
}
