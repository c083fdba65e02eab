package io.millrace.engine.internal.durable.format;

import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.row.internal.FlatRow;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What one version hands the next in an update: all of the next one's first checkpoint that only the old code could compute. It lies in the log's
 * entry for the switch, so the new code alone can make that checkpoint again after a crash.
 *
 * @param positions where the sinks were last forced
 * @param unforcedRows what each has taken since, as {@code UnforcedRows} packs it
 * @param rebuild the consent to a rebuild that holds windows open, by which they are found again; else none
 */
public record SwitchEntry(
        Map<String, long[]> fields,
        Map<String, Long> counts,
        Map<String, byte[]> positions,
        Map<String, byte[]> unforcedRows,
        JournalSettings.Fixes rebuild,
        SilentVerdicts verdicts) {
    static SwitchEntry read(EntryCursor entry) {
        MetadataDecoder in = new MetadataDecoder(
                entry.row(FlatRow.view(EntryKind.SWITCH_SCHEMA)).get(EntryKind.HANDED_OVER));
        return new SwitchEntry(
                in.map(in::numbers),
                in.map(in::number),
                in.map(in::bytes),
                in.map(in::bytes),
                new JournalSettings.Fixes(
                        Set.of(),
                        in.count() == 0 ? Set.of() : Set.of(JournalSettings.Permission.REBUILD),
                        Set.copyOf(in.list(in::text)),
                        Set.of(),
                        in.map(in::text)),
                SilentVerdicts.read(in));
    }

    public FlatRow toRow() {
        MetadataEncoder out = new MetadataEncoder();
        out.map(fields, out::numbers)
                .map(counts, out::number)
                .map(positions, out::bytes)
                .map(unforcedRows, out::bytes)
                .count(rebuild.rebuilds() ? 1 : 0)
                .list(new TreeSet<>(rebuild.droppable()), out::text)
                .map(rebuild.renames(), out::text);
        verdicts.write(out);
        byte[] bytes = out.toBytes();
        FlatRow row = FlatRow.allocate(EntryKind.SWITCH_SCHEMA, FlatRow.MAX_BYTES);
        row.setBytes(EntryKind.HANDED_OVER, bytes, 0, bytes.length);
        return row;
    }
}
