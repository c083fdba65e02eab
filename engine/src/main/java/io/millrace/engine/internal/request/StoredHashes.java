package io.millrace.engine.internal.request;

import io.millrace.row.internal.Column;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** The hashes by which stored requests and answers name inputs, fields and types. They are part of the stored format. */
final class StoredHashes {
    private StoredHashes() {}

    static int of(String name) {
        CRC32C checksum = new CRC32C();
        checksum.update(name.getBytes(StandardCharsets.UTF_8));
        return (int) checksum.getValue();
    }

    static int[] ofNames(Column[] columns) {
        return Arrays.stream(columns).mapToInt(column -> of(column.name())).toArray();
    }

    static int[] ofTypes(Column[] columns) {
        return Arrays.stream(columns)
                .map(Column::type)
                .mapToInt(type -> of(type.kind().name() + " " + type.precision() + " " + type.scale()))
                .toArray();
    }
}
