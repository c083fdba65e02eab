package io.millrace.cli.internal;

import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/** Collects the library's warnings, which the command prints through the JVM's logger and not its terminal. */
final class Logged implements AutoCloseable {
    private final Logger logger = Logger.getLogger("io.millrace");
    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private final StreamHandler handler = new StreamHandler(text, new SimpleFormatter());

    Logged() {
        logger.addHandler(handler);
    }

    String text() {
        handler.flush();
        return text.toString(Charset.defaultCharset());
    }

    @Override
    public void close() {
        logger.removeHandler(handler);
    }
}
