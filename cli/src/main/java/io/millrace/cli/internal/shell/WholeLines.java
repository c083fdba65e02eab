package io.millrace.cli.internal.shell;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Passes on only whole lines, so that those of several writers don't mix. Closing it leaves the target open. */
final class WholeLines extends OutputStream {
    private final OutputStream target;
    private final ByteArrayOutputStream held = new ByteArrayOutputStream();

    WholeLines(OutputStream target) {
        this.target = target;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        int whole = length;
        while (whole > 0 && bytes[offset + whole - 1] != '\n') {
            whole--;
        }
        if (whole > 0) {
            held.write(bytes, offset, whole);
            synchronized (target) {
                held.writeTo(target);
            }
            held.reset();
        }
        held.write(bytes, offset + whole, length - whole);
    }
}
