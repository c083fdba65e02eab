package io.millrace.ringbuffer.internal;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.Stream;
import net.openhft.affinity.Affinity;
import net.openhft.affinity.impl.LinuxHelper;
import org.jspecify.annotations.Nullable;

/** Sets which CPUs the calling thread runs on. The native library loads only when a mask has to change. */
public final class Cpus {
    /** The size of the kernel's usual CPU set, and of the affinity library's. */
    private static final int MAX_CPUS = 1024;

    private static final Path PROCESS_STATUS = Path.of("/proc/self/status");
    private static final Path THREAD_STATUS = Path.of("/proc/thread-self/status");
    private static final String ALLOWED_KEY = "Cpus_allowed_list:";

    private Cpus() {}

    /**
     * Pins the calling thread. Only trying tells whether that is possible: an isolated CPU is in no default mask, yet a
     * thread can be pinned to it.
     *
     * @throws IllegalArgumentException if the CPU is not there, or not open to this process
     */
    public static void pinCurrentThread(int cpu) {
        if (cpu < 0 || cpu >= MAX_CPUS) {
            throw noSuchCpu(cpu, null);
        }
        BitSet wanted = new BitSet();
        wanted.set(cpu);
        boolean pinned;
        try {
            pinned = setMask(wanted);
        } catch (IllegalStateException e) {
            throw noSuchCpu(cpu, e);
        }
        if (!pinned) {
            throw new IllegalArgumentException("can't pin a thread to CPU " + cpu + " on "
                    + System.getProperty("os.name") + ": run without pinning");
        }
    }

    /** Gives the calling thread the process's CPUs, if it inherited a pin from the thread that started it. */
    public static void unpinCurrentThread() {
        Optional<String> ofProcess = allowedList(PROCESS_STATUS);
        if (ofProcess.isPresent() && !ofProcess.equals(allowedToCurrentThread())) {
            try {
                setMask(parse(ofProcess.get()));
            } catch (RuntimeException | LinkageError e) {
                System.getLogger("io.millrace.ringbuffer")
                        .log(
                                System.Logger.Level.WARNING,
                                "thread " + Thread.currentThread().getName() + " keeps the pin that it inherited (" + e
                                        + "): start the job from a thread that is not pinned");
            }
        }
    }

    /** The calling thread's CPUs as Linux lists them, such as {@code 0-3,6}; empty on other systems. */
    public static Optional<String> allowedToCurrentThread() {
        return allowedList(THREAD_STATUS);
    }

    private static boolean setMask(BitSet cpus) {
        if (allowedToCurrentThread().isPresent()) {
            // The library's front class starts SLF4J, which prints a warning in a host that has no logger for it.
            LinuxHelper.sched_setaffinity(cpus);
            return true;
        }
        // Where it has no way to pin, the library does nothing and says nothing.
        Affinity.setAffinity(cpus);
        return Affinity.getAffinity().equals(cpus);
    }

    private static BitSet parse(String list) {
        BitSet cpus = new BitSet();
        for (String range : list.split(",", -1)) {
            String[] ends = range.split("-", -1);
            cpus.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
        }
        return cpus;
    }

    private static Optional<String> allowedList(Path status) {
        try (Stream<String> lines = Files.lines(status, StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.startsWith(ALLOWED_KEY))
                    .map(line -> line.substring(ALLOWED_KEY.length()).strip())
                    .findFirst();
        } catch (IOException notLinux) {
            return Optional.empty();
        }
    }

    private static IllegalArgumentException noSuchCpu(int cpu, @Nullable Throwable cause) {
        String known =
                allowedList(PROCESS_STATUS).orElse("0-" + (Runtime.getRuntime().availableProcessors() - 1));
        return new IllegalArgumentException(
                "can't pin a thread to CPU " + cpu
                        + ", which is not there or is closed to this process: name one of CPUs " + known,
                cause);
    }
}
