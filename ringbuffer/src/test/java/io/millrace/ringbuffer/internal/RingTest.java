package io.millrace.ringbuffer.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.row.BytesField;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest {
    private static final Schema SCHEMA = Schema.builder().bytes("payload").build();
    private static final BytesField PAYLOAD = SCHEMA.bytesField("payload");

    @ParameterizedTest
    @CsvSource({"1,1,BLOCKING", "1,8,YIELDING", "1,1024,SPINNING", "3,8,BLOCKING", "3,64,SLEEPING", "3,1024,YIELDING"})
    void carriesRowsAndBatchesOfAnySizeWholeAndInOrder(int producers, int slotCount, WaitStrategy strategy) {
        int entriesEach = 3000;
        Ring ring = new Ring(slotCount, 64, producers > 1, strategy);
        CompletableFuture<?>[] sending = IntStream.range(0, producers)
                .mapToObj(id -> inThread(() -> send(ring, id, entriesEach)))
                .toArray(CompletableFuture<?>[]::new);
        CompletableFuture<Void> sent =
                CompletableFuture.allOf(sending).whenComplete((ignored, failure) -> ring.close());

        long[] received = new long[producers];
        FlatRow view = FlatRow.view(SCHEMA);
        readAll(ring, reader -> {
            int id = RingEntries.channel(reader.buffer(), reader.offset());
            long number = received[id]++;
            assertThat(RingEntries.kind(reader.buffer(), reader.offset())).isEqualTo(200);
            assertThat(RingEntries.value(reader.buffer(), reader.offset())).isEqualTo(number);
            assertThat(RingEntries.row(reader.buffer(), reader.offset(), view).get(PAYLOAD))
                    .isEqualTo(payload(id, number));
        });
        sent.join();
        assertThat(received).containsOnly(entriesEach);
    }

    @Test
    void aRunOfAlikeEntriesCrossesClaimsAndEndsWhereAnythingDiffers() {
        Ring ring = new Ring(256, 64, false, WaitStrategy.BLOCKING);
        RingWriter writer = new RingWriter(ring);
        FlatRow wide = FlatRow.allocate(SCHEMA, 1000).set(PAYLOAD, new byte[100]);
        for (int number = 0; number < 12; number++) {
            if (number == 2) {
                writer.stamp(77);
            }
            writer.offer(number < 5 ? 1 : 2, number < 7 ? 0 : 1, number, number == 9 ? wide : null, 0);
        }

        RingReader reader = new RingReader(ring, RingWriter.FOREVER_NS);
        List<String> runs = new ArrayList<>();
        while (reader.next()) {
            StringJoiner run = new StringJoiner(" ", "", " at " + reader.stampNs());
            do {
                long number = RingEntries.value(reader.buffer(), reader.offset());
                run.add(Long.toString(number));
                assertThat(reader.hasMore()).isEqualTo(number < 11);
            } while (reader.nextAlike());
            runs.add(run.toString());
        }
        assertThat(runs).containsExactly("0 1 at 0", "2 at 77", "3 4 at 0", "5 6 at 0", "7 8 at 0", "9 10 11 at 0");
        assertThat(ring.usedSlots()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {32, 64, 128})
    void writingAheadSparesEverySlotThatIsUnread(int slotCount) {
        for (int lag = 1; lag <= slotCount * 3 / 4; lag += 5) {
            Ring ring = new Ring(slotCount, 64, false, WaitStrategy.SPINNING);
            RingWriter writer = new RingWriter(ring);
            RingReader reader = new RingReader(ring, RingWriter.FOREVER_NS);
            for (int number = 0; number < 3 * slotCount; number++) {
                assertThat(writer.offer(1, 0, number, null, 0)).isEqualTo(OfferResult.ACCEPTED);
                if (number >= lag) {
                    assertThat(reader.next()).isTrue();
                    assertThat(RingEntries.value(reader.buffer(), reader.offset()))
                            .isEqualTo(number - lag);
                }
            }
        }
    }

    @Test
    void aFullRingRefusesUntilItIsRead() {
        Ring ring = new Ring(8, 64, false, WaitStrategy.BLOCKING);
        RingWriter writer = fill(ring);
        assertThat(ring.usedSlots()).isEqualTo(8);
        assertThat(writer.offer(0, 0, 0, null, 1_000_000)).isEqualTo(OfferResult.FULL);

        RingReader reader = new RingReader(ring, RingWriter.FOREVER_NS);
        int read = 0;
        while (reader.next()) {
            read++;
        }
        assertThat(read).isEqualTo(8);
        assertThat(writer.offer(0, 0, 0, null, 0)).isEqualTo(OfferResult.ACCEPTED);
    }

    @Test
    void closingOrInterruptingReleasesABlockedWriter() {
        Ring ring = new Ring(8, 64, true, WaitStrategy.BLOCKING);
        RingWriter writer = fill(ring);
        Thread.currentThread().interrupt();
        assertThat(writer.offer(0, 0, 0, null, RingWriter.FOREVER_NS)).isEqualTo(OfferResult.INTERRUPTED);
        assertThat(Thread.interrupted()).isTrue();

        CompletableFuture<OfferResult> blocked = inThread(() -> writer.offer(0, 0, 0, null, RingWriter.FOREVER_NS));
        ring.close();
        assertThat(blocked.join()).isEqualTo(OfferResult.CLOSED);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void whatIsAcceptedDuringACloseIsStillRead(int producers) {
        for (int round = 0; round < 300; round++) {
            Ring ring = new Ring(4096, 64, producers > 1, WaitStrategy.BLOCKING);
            List<CompletableFuture<Integer>> accepted = IntStream.range(0, producers)
                    .mapToObj(id -> inThread(() -> offerUntilRefused(new RingWriter(ring), RingWriter.FOREVER_NS)))
                    .toList();
            int closeAt = round + 1;
            AtomicInteger read = new AtomicInteger();
            readAll(ring, reader -> {
                if (read.incrementAndGet() == closeAt) {
                    ring.close();
                }
            });
            assertThat(read)
                    .hasValue(
                            accepted.stream().mapToInt(CompletableFuture::join).sum());
        }
    }

    @Test
    void aBlockingReaderParksAndMissesNoWakeUp() {
        Ring ring = new Ring(8, 64, false, WaitStrategy.BLOCKING);
        Semaphore received = new Semaphore(0);
        Thread reading = new Thread(() -> readAll(ring, reader -> received.release()));
        reading.start();
        RingWriter writer = new RingWriter(ring);
        for (int i = 0; i < 2000; i++) {
            while (i % 10 == 0 && reading.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
            }
            assertThat(writer.offer(0, 0, i, null, 0)).isEqualTo(OfferResult.ACCEPTED);
            received.acquireUninterruptibly();
        }
        ring.close();
    }

    private static RingWriter fill(Ring ring) {
        RingWriter writer = new RingWriter(ring);
        assertThat(offerUntilRefused(writer, 0)).isEqualTo(8);
        return writer;
    }

    private static int offerUntilRefused(RingWriter writer, long timeoutNs) {
        int accepted = 0;
        while (writer.offer(0, 0, 0, null, timeoutNs) == OfferResult.ACCEPTED) {
            accepted++;
        }
        return accepted;
    }

    private static boolean send(Ring ring, int id, int entries) {
        Random random = new Random(id);
        RingWriter writer = new RingWriter(ring);
        FlatRow row = FlatRow.allocate(SCHEMA, FlatRow.DEFAULT_MAX_BYTES);
        EntryBatch batch = new EntryBatch();
        for (int number = 0; number < entries; number++) {
            row.clear().set(PAYLOAD, payload(id, number));
            if (batch.lengthBytes() == 0 && random.nextBoolean()) {
                assertThat(writer.offer(200, id, number, row, RingWriter.FOREVER_NS))
                        .isEqualTo(OfferResult.ACCEPTED);
                continue;
            }
            batch.add(200, id, number, row);
            if (random.nextInt(4) == 0 || number == entries - 1) {
                assertThat(writer.offer(batch, RingWriter.FOREVER_NS)).isEqualTo(OfferResult.ACCEPTED);
                batch.clear();
            }
        }
        return true;
    }

    private static byte[] payload(int id, long number) {
        SplittableRandom random = new SplittableRandom(number * 8 + id);
        byte[] bytes = new byte[random.nextInt(number % 500 == 499 ? 200_000 : random.nextBoolean() ? 24 : 600)];
        random.nextBytes(bytes);
        return bytes;
    }

    private static void readAll(Ring ring, Consumer<RingReader> onEntry) {
        RingReader reader = new RingReader(ring, RingWriter.FOREVER_NS);
        while (!reader.isDrained()) {
            if (reader.next()) {
                onEntry.accept(reader);
            } else {
                reader.idle();
            }
        }
    }

    private static <T> CompletableFuture<T> inThread(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }
}
