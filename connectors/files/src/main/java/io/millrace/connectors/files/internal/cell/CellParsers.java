package io.millrace.connectors.files.internal.cell;

import java.time.ZoneId;

/** The parsers that all columns of one source share. */
public record CellParsers(CellNumber number, CellTime time) {
    public CellParsers(ZoneId zone) {
        this(new CellNumber(), new CellTime(zone));
    }
}
