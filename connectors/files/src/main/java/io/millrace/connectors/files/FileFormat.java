package io.millrace.connectors.files;

import io.millrace.connectors.files.internal.text.FileNames;
import java.nio.file.Path;
import java.util.Optional;

/** How rows are written in a file. */
public enum FileFormat {
    /** A header and rows of separated values. */
    CSV,
    /** One JSON object on each line. A source also takes a JSON array of objects. */
    JSONL;

    /** The format that an extension gives, in any letter case: csv, tsv, jsonl, ndjson or json, each also with .gz. */
    public static Optional<FileFormat> of(Path path) {
        return switch (FileNames.extension(path)) {
            case "csv", "tsv" -> Optional.of(CSV);
            case "jsonl", "ndjson", "json" -> Optional.of(JSONL);
            default -> Optional.empty();
        };
    }
}
