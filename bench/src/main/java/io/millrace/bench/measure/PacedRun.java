package io.millrace.bench.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * Runs an entry of W2 in {@link Slice}s, so that several JVMs can take turns. Each line of standard input gives a rate a second and a number
 * of laps, and is answered with a histogram. At the end of the input the checksum is checked.
 */
public final class PacedRun {
    /** Begins an answer. */
    public static final String MARK = "histogram ";

    /** Longer than a tick of the process's CPU clock. */
    private static final long REST_MS = 25;

    private static final int MAX_RESTS = 80;

    private PacedRun() {}

    /** The argument is the entry's name. */
    public static void main(String[] args) throws Exception {
        Workload events = Workloads.named("w2");
        Slice slice = new Slice();
        ExecutorService sender = Executors.newSingleThreadExecutor();
        CheckedRun heat = sender.submit(() ->
                        new CheckedRun(Roster.find("w2", args[0]), events, Checksum.of(events), slice, slice.pace))
                .get();
        System.out.println(MARK + encode(Percentiles.newHistogram()));
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String order = orders.readLine(); order != null; order = orders.readLine()) {
            String[] words = order.split(" ", -1);
            int laps = Integer.parseInt(words[1]);
            slice.begin(TimeUnit.SECONDS.toNanos(1) / Long.parseLong(words[0]), (long) laps * events.eventsPerLap());
            sender.execute(() -> runOrExit(heat, laps));
            String answer = MARK + encode(slice.awaitEnd());
            awaitRest();
            System.out.println(answer);
        }
        slice.wakeSink();
        sender.submit(() -> {
                    heat.close();
                    return null;
                })
                .get();
        System.exit(0);
    }

    public static Histogram decode(String answer) throws DataFormatException {
        return Histogram.decodeFromCompressedByteBuffer(
                ByteBuffer.wrap(Base64.getDecoder().decode(answer.substring(MARK.length()))), 0);
    }

    private static String encode(Histogram histogram) {
        ByteBuffer bytes = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        return Base64.getEncoder()
                .encodeToString(Arrays.copyOf(bytes.array(), histogram.encodeIntoCompressedByteBuffer(bytes)));
    }

    /** Lets the JIT finish what a turn has begun, which would else take a core from the next JVM's turn. */
    @SuppressWarnings("checkstyle:RegexpSinglelineJava") // The JIT gives no signal to wait on, and runs in real time.
    private static void awaitRest() throws InterruptedException {
        OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        long lastCpuNs = -1;
        for (int rests = 0; rests < MAX_RESTS && lastCpuNs != system.getProcessCpuTime(); rests++) {
            lastCpuNs = system.getProcessCpuTime();
            Thread.sleep(REST_MS);
        }
    }

    /** The main thread would wait for the last result for ever. */
    private static void runOrExit(CheckedRun heat, int laps) {
        try {
            heat.run(laps);
        } catch (Throwable failure) {
            System.getLogger("io.millrace.bench").log(System.Logger.Level.ERROR, "the run failed", failure);
            System.exit(1);
        }
    }
}
