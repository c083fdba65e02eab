package io.millrace.engine.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.internal.SavedFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the rule for jumps promises, over seeded feeds whose honest and wrong rows are known. */
class InputWatermarkTest {
    private static final long SECOND_NS = 1_000_000_000;
    private static final long MINUTE_NS = 60 * SECOND_NS;
    private static final long DAY_NS = 24 * 60 * MINUTE_NS;
    private static final long START_NS = 20_000 * DAY_NS;
    private static final long[] GAPS_NS = {1_000, 1_000_000, SECOND_NS, 3 * SECOND_NS};

    /** A watermark with the default settings, which is restored from a checkpoint now and then. */
    private static final class Feed implements Arrival {
        final List<Long> firstOfEachEarlyRun = new ArrayList<>();
        InputWatermark watermark = fresh();
        long clockNs = Long.MIN_VALUE;
        long rows;
        long early;

        static InputWatermark fresh() {
            return new InputWatermark(DisorderBound.stated(0), 30 * MINUTE_NS, false);
        }

        long add(long timeNs) {
            long beforeNs = watermark.watermarkNs();
            rows++;
            assertThat(watermark.onRow(timeNs, this)).isEqualTo(watermark.watermarkNs() > beforeNs);
            return watermark.watermarkNs();
        }

        /** Returns the last one's time. */
        long addSteady(int count) {
            for (int row = 0; row < count; row++) {
                add(START_NS + row * SECOND_NS);
            }
            return START_NS + (count - 1) * SECOND_NS;
        }

        void restore() {
            InputWatermark restored = fresh();
            SavedFields.load(restored, SavedFields.save(watermark));
            SavedFields.load(restored::persistLearning, SavedFields.save(watermark::persistLearning));
            watermark = restored;
        }

        @Override
        public long sequence() {
            return rows;
        }

        @Override
        public long position() {
            return 0;
        }

        @Override
        public long clockNs() {
            return clockNs;
        }

        @Override
        public void onEarly(int count, long timeNs, long sequence, long position) {
            early += count;
            firstOfEachEarlyRun.add(sequence);
        }
    }

    @Test
    void runsOfUpToTenRowsAheadMoveNothingAndAreCounted() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            Feed feed = new Feed();
            List<Long> firsts = new ArrayList<>();
            long wrongRows = 0;
            long nowNs = START_NS;
            for (int row = 0; row < 400; row++) {
                if (row > 1 && random.nextInt(8) == 0) {
                    boolean isYoung = feed.rows <= 100;
                    boolean isWild = random.nextBoolean();
                    int run = isYoung && !isWild ? 1 : 1 + random.nextInt(10);
                    long aheadNs = isWild
                            ? 365 * DAY_NS
                            : (isYoung ? 6 : 2) * MINUTE_NS + random.nextLong(DAY_NS >> random.nextInt(20));
                    firsts.add(feed.rows + 1);
                    for (int i = 0; i < run; i++, wrongRows++) {
                        assertThat(feed.add(nowNs + aheadNs + i))
                                .as("seed %d", seed)
                                .isEqualTo(nowNs);
                    }
                }
                nowNs += random.nextLong(Math.min(SECOND_NS, GAPS_NS[seed % 4]));
                assertThat(feed.add(nowNs)).as("seed %d", seed).isEqualTo(row == 0 ? Long.MIN_VALUE : nowNs);
            }
            assertThat(feed.early).isEqualTo(wrongRows);
            assertThat(feed.firstOfEachEarlyRun).isEqualTo(firsts);
        }
    }

    @Test
    void orderedRowsAreNeverEarlyAndAreTrustedWithinSixteen() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            Feed feed = new Feed();
            List<Long> timesNs = new ArrayList<>(List.of(START_NS));
            for (int row = 0; row < 400; row++) {
                long gapNs = random.nextInt(1 + seed % 40) == 0 ? 30 * DAY_NS >> random.nextInt(24) : GAPS_NS[seed % 4];
                timesNs.add(timesNs.get(row) + random.nextLong(gapNs));
                assertThat(feed.add(timesNs.get(row)))
                        .as("seed %d, row %d", seed, row)
                        .isBetween(row < 15 ? Long.MIN_VALUE : timesNs.get(row - 15), timesNs.get(row));
            }
            assertThat(feed.early).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -40, Long.MIN_VALUE, Long.MAX_VALUE - 900 * SECOND_NS, START_NS})
    void aCheckpointChangesNothingAndNoTimeOverflows(long originNs) {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            Feed plain = new Feed();
            Feed restored = new Feed();
            long highestNs = Long.MIN_VALUE;
            long nowNs = originNs;
            for (int row = 0; row < 250; row++) {
                nowNs += random.nextLong(GAPS_NS[random.nextInt(4)]);
                long timeNs = random.nextInt(30) == 0 ? random.nextLong() : nowNs;
                highestNs = Math.max(highestNs, timeNs);
                if (random.nextInt(4) == 0) {
                    restored.restore();
                }
                assertThat(restored.add(timeNs))
                        .isEqualTo(plain.add(timeNs))
                        .isLessThanOrEqualTo(Math.max(highestNs, Long.MIN_VALUE + 1));
            }
            assertThat(restored.firstOfEachEarlyRun).isEqualTo(plain.firstOfEachEarlyRun);
        }
    }

    @Test
    void aSlowClockDoesNotKeepARealGapFromBeingTrusted() {
        Feed feed = new Feed();
        long resumedNs = feed.addSteady(200) + 2 * MINUTE_NS;
        for (int row = 0; row < 16; row++) {
            feed.add(resumedNs + row * SECOND_NS - 25 * MINUTE_NS);
            feed.add(resumedNs + row * SECOND_NS);
        }
        assertThat(feed.watermark.watermarkNs()).isEqualTo(resumedNs + 15 * SECOND_NS);
        assertThat(feed.early).isZero();
    }

    @Test
    void aNightDoesNotWidenWhatPassesForAGap() {
        Feed feed = new Feed();
        long nowNs = feed.addSteady(200) + DAY_NS / 2;
        for (int row = 0; row < 16; row++) {
            feed.add(nowNs += SECOND_NS);
        }
        assertThat(feed.add(nowNs + 2 * MINUTE_NS)).isEqualTo(nowNs);
    }

    @Test
    void aStatedSkewAloneSaysWhatIsAJump() {
        Feed feed = new Feed();
        feed.watermark = new InputWatermark(DisorderBound.stated(0), 10 * MINUTE_NS, true);
        long nowNs = feed.addSteady(200) + 10 * MINUTE_NS;
        assertThat(feed.add(nowNs)).isEqualTo(nowNs);
        assertThat(feed.add(nowNs + 10 * MINUTE_NS + 1)).isEqualTo(nowNs);
    }

    @Test
    void aJumpToTheJobsClockIsTrustedAtOnce() {
        Feed feed = new Feed();
        long lastNs = feed.addSteady(200);
        feed.clockNs = lastNs + DAY_NS;
        assertThat(feed.add(feed.clockNs + MINUTE_NS)).isEqualTo(lastNs);
        assertThat(feed.add(feed.clockNs - SECOND_NS)).isEqualTo(feed.clockNs - SECOND_NS);
        assertThat(feed.early).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 10})
    void aFeedMayBeginWithRowsFarAheadOfTheJobsClock(int run) {
        Feed feed = new Feed();
        feed.clockNs = START_NS;
        for (int row = 0; row < run; row++) {
            feed.add(START_NS + 365 * DAY_NS);
        }
        feed.watermark.onSilence(feed);

        assertThat(feed.addSteady(5)).isEqualTo(feed.watermark.watermarkNs());
        assertThat(feed.early).isEqualTo(run);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void aWrongClockThatLandsOnTheJobsDoesNotCarryABacklogOff(int everyRows) {
        Feed feed = new Feed();
        feed.clockNs = START_NS + 2500 * SECOND_NS;
        long nowNs = START_NS;
        for (int row = 0; row < 1800; row++) {
            nowNs = START_NS + row * SECOND_NS;
            assertThat(feed.add(nowNs)).isLessThanOrEqualTo(nowNs);
            if (row % everyRows == 0 && row > 0) {
                feed.add(nowNs + 25 * MINUTE_NS);
                feed.restore();
            }
        }
        assertThat(feed.add(nowNs)).isEqualTo(nowNs);

        feed.add(feed.clockNs += MINUTE_NS);
        assertThat(feed.add(feed.clockNs += MINUTE_NS))
                .as("the second live row")
                .isEqualTo(feed.clockNs);
        assertThat(feed.add(feed.clockNs += 40 * MINUTE_NS)).as("a quiet feed").isEqualTo(feed.clockNs);
    }

    @Test
    void silenceTrustsAGapButNoTimePastTheClock() {
        Feed feed = new Feed();
        long lastNs = feed.addSteady(200);
        feed.add(lastNs + 29 * MINUTE_NS);
        feed.clockNs = lastNs + MINUTE_NS;
        feed.watermark.onSilence(feed);
        assertThat(feed.watermark.watermarkNs()).isEqualTo(lastNs);

        feed.clockNs = lastNs + 100 * DAY_NS;
        feed.add(lastNs + DAY_NS);
        feed.watermark.onSilence(feed);
        assertThat(feed.watermark.watermarkNs())
                .as("a lone row a day ahead still waits")
                .isEqualTo(lastNs + 29 * MINUTE_NS);
    }
}
