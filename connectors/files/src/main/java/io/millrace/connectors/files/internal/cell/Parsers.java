package io.millrace.connectors.files.internal.cell;

import java.time.ZoneId;

/** The parsers that all columns of one source share. */
public record Parsers(CellNumber number, CellTime time) {
    public Parsers(ZoneId zone) {
        this(new CellNumber(), new CellTime(zone));
    }
}
