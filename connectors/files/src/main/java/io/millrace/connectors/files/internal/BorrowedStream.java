package io.millrace.connectors.files.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/** A caller's stream: closing only flushes it, and the failures that a {@link PrintStream} hides are thrown. */
public final class BorrowedStream extends OutputStream {
    private final OutputStream stream;

    public BorrowedStream(OutputStream stream) {
        this.stream = stream;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        stream.write(bytes, offset, length);
        if (stream instanceof PrintStream printer && printer.checkError()) {
            throw new IOException("the stream is closed or full");
        }
    }

    @Override
    public void flush() throws IOException {
        stream.flush();
    }

    @Override
    public void close() throws IOException {
        flush();
    }
}
