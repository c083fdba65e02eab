package io.millrace.engine.internal.durable.format;

import io.millrace.engine.internal.tap.EarlierFilters;
import io.millrace.engine.internal.tap.Taps;
import io.millrace.engine.internal.tap.VerdictLog;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.SealedReader;
import io.millrace.journal.internal.SealedWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Which rows the old version's filters passed between an update's checkpoint and its switch, as the switch entry holds it. Callers wait while that is
 * written, so all but the last of many verdicts lie in a file that is sealed before.
 *
 * @param bypassed see {@link EarlierFilters}
 * @param shut likewise
 * @param sealedBytes by gate, how many bytes are in that file, if any are
 * @param rest by gate, the bytes after those
 */
public record SilentVerdicts(
        Set<String> bypassed, Set<String> shut, Map<String, Integer> sealedBytes, Map<String, byte[]> rest) {
    private static final String SECTION = "verdicts";

    /** The gates are at rest. */
    public static SilentVerdicts of(Taps taps, Map<String, Integer> sealedBytes) {
        Map<String, byte[]> rest = new HashMap<>();
        for (Map.Entry<String, VerdictLog> gate : taps.verdictsByGate().entrySet()) {
            rest.put(gate.getKey(), gate.getValue().bytesFrom(sealedBytes.getOrDefault(gate.getKey(), 0)));
        }
        return new SilentVerdicts(taps.bypassed(), taps.shut(), sealedBytes, rest);
    }

    /** Writes the file with all that the gates have so far, and returns how many bytes of each count. */
    public static Map<String, Integer> seal(JournalFolder folder, Taps taps, LogPosition from) throws IOException {
        Map<String, Integer> sealedBytes = new HashMap<>();
        taps.verdictsByGate().forEach((gate, log) -> sealedBytes.put(gate, log.fullBytes()));
        MetadataEncoder out = new MetadataEncoder();
        out.map(taps.verdictsByGate(), log -> out.bytes(log.bytesFrom(0)));
        try (SealedWriter file = folder.writeVerdicts(from)) {
            file.section(SECTION).write(ByteBuffer.wrap(out.toBytes()));
            file.seal();
        }
        return sealedBytes;
    }

    /** For a version that has its base, or that there was no switch to. */
    public static void discard(JournalFolder folder) throws IOException {
        Files.deleteIfExists(folder.verdictsFile());
    }

    /** The filters by which the new version plays those entries again. */
    public EarlierFilters load(JournalFolder folder) throws IOException {
        Map<String, byte[]> sealed = sealedBytes.isEmpty() ? Map.of() : readFile(folder);
        Map<String, List<VerdictLog>> gates = new HashMap<>();
        for (Map.Entry<String, byte[]> gate : rest.entrySet()) {
            int length = sealedBytes.getOrDefault(gate.getKey(), 0);
            byte[] first = sealed.getOrDefault(gate.getKey(), new byte[0]);
            if (first.length < length) {
                throw new DamageException(folder.verdictsFile() + " is of another update: restore it from a copy");
            }
            gates.put(
                    gate.getKey(),
                    List.of(VerdictLog.of(ByteBuffer.allocate(length + gate.getValue().length)
                            .put(first, 0, length)
                            .put(gate.getValue())
                            .array())));
        }
        return new EarlierFilters(bypassed, gates, shut, () -> true);
    }

    static SilentVerdicts read(MetadataDecoder in) {
        return new SilentVerdicts(
                Set.copyOf(in.list(in::text)), Set.copyOf(in.list(in::text)), in.map(in::count), in.map(in::bytes));
    }

    void write(MetadataEncoder out) {
        out.list(new TreeSet<>(bypassed), out::text)
                .list(new TreeSet<>(shut), out::text)
                .map(sealedBytes, out::count)
                .map(rest, out::bytes);
    }

    private static Map<String, byte[]> readFile(JournalFolder folder) throws IOException {
        if (!Files.exists(folder.verdictsFile())) {
            throw new DamageException(
                    folder.verdictsFile() + " is missing, and the last update needs it: restore it from a copy");
        }
        try (SealedReader file = folder.readVerdicts()) {
            MetadataDecoder in = new MetadataDecoder(file.read(SECTION));
            return in.map(in::bytes);
        }
    }
}
