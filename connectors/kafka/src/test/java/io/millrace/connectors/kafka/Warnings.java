package io.millrace.connectors.kafka;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;

/** Keeps what the engine and the connector warn of, until it is closed. */
final class Warnings implements AutoCloseable {
    final List<String> all = new CopyOnWriteArrayList<>();

    private final List<Logger> logs =
            List.of(Logger.getLogger("io.millrace.engine"), Logger.getLogger("io.millrace.connectors.kafka"));

    Warnings() {
        logs.forEach(log -> log.setFilter(warning -> !all.add(warning.getMessage())));
    }

    boolean has(String part) {
        return all.stream().anyMatch(warning -> warning.contains(part));
    }

    @Override
    public void close() {
        logs.forEach(log -> log.setFilter(null));
    }
}
