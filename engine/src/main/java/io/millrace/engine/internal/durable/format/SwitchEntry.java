package io.millrace.engine.internal.durable.format;

import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.row.internal.FlatRow;
import java.util.Map;

/**
 * What one version hands the next in an update: all of the next one's first checkpoint that only the old code could compute. It lies in the log's
 * entry for the switch, so the new code alone can make that checkpoint again after a crash.
 */
public record SwitchEntry(Map<String, long[]> fields, Map<String, Long> counts, Map<String, byte[]> positions) {
    static SwitchEntry read(EntryCursor entry) {
        MetadataDecoder in = new MetadataDecoder(
                entry.row(FlatRow.view(EntryKind.SWITCH_SCHEMA)).get(EntryKind.HANDED_OVER));
        return new SwitchEntry(in.map(in::numbers), in.map(in::number), in.map(in::bytes));
    }

    public FlatRow toRow() {
        MetadataEncoder out = new MetadataEncoder();
        byte[] bytes = out.map(fields, out::numbers)
                .map(counts, out::number)
                .map(positions, out::bytes)
                .toBytes();
        FlatRow row = FlatRow.allocate(EntryKind.SWITCH_SCHEMA, FlatRow.MAX_BYTES);
        row.setBytes(EntryKind.HANDED_OVER, bytes, 0, bytes.length);
        return row;
    }
}
