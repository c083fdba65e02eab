package io.millrace.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.contest.Track;
import io.millrace.bench.pattern.PatternEvents;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.W1;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class EntriesTest {
    @TempDir
    Path folder;

    static List<String> workloads() {
        return Stream.concat(Workloads.NAMES.stream(), PatternEvents.NAMES.stream())
                .toList();
    }

    /** Two laps, since the second is the first to meet state that is left over. */
    @ParameterizedTest
    @MethodSource("workloads")
    void everyEntryGivesTheSlowAnswer(String name) throws Exception {
        Workload workload = PatternEvents.NAMES.contains(name) ? PatternEvents.named(name) : Workloads.named(name);
        int laps = name.equals("fraud") || name.equals("w1-10m") ? 1 : 2;
        long expected = workload.slowChecksum(laps);
        List<Entry> entries = Roster.all().stream()
                .filter(entry -> entry.workload().equals(name))
                .toList();
        assertThat(entries).hasSizeGreaterThanOrEqualTo(2);
        for (Entry entry : entries) {
            Results results = new Results();
            Contender contender = entry.starter()
                    .start(new Track(workload, results, Pace.FLAT_OUT, Files.createTempDirectory(folder, name)));
            contender.run(laps);
            contender.finish();
            assertThat(results.checksum()).as(entry.name()).isNotZero().isEqualTo(expected);
        }
    }

    @Test
    void aResultForEachRowDoesNotPassForAWindow() {
        W1 events = (W1) Workloads.named("w1");
        long ungrouped = IntStream.range(0, events.eventsPerLap())
                .filter(i -> events.amounts[i] > W1.MIN_AMOUNT)
                .mapToLong(i -> Amounts.windowDigest(events.keys[i], 1, events.amounts[i]))
                .sum();
        assertThat(ungrouped).isNotEqualTo(events.slowChecksum(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"w2", "sliding-20", "q8", "q11"})
    void threeLapsTellTheChecksumOfMore(String name) {
        Workload workload = Workloads.named(name);
        Checksum checksum = Checksum.parse(Checksum.of(workload).toString());
        long ofFive = workload.slowChecksum(5);
        checksum.check("the slow way", 5, ofFive);
        assertThatThrownBy(() -> checksum.check("a shirker", 6, ofFive))
                .hasMessageContaining("a shirker has the checksum " + ofFive + " after 6 laps");
    }
}
