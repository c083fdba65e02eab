package io.millrace.connectors.files.internal.cell;

/** The parsers that all columns of one source share. */
public record Parsers(CellNumber number, CellTime time) {
    public Parsers() {
        this(new CellNumber(), new CellTime());
    }
}
