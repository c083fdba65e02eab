package io.millrace.bench.kafka;

import java.nio.file.Path;
import java.util.List;

/** One engine under one guarantee. {@code threads} is 0 for Millrace. */
record KafkaContender(boolean exactlyOnce, int threads) {
    boolean isMillrace() {
        return threads == 0;
    }

    String name() {
        return isMillrace() ? "Millrace" : "Kafka Streams, " + (threads == 1 ? "one thread" : threads + " threads");
    }

    /** Ends in the broker, the output topic, a folder, whether it is exactly once, and the threads. */
    List<String> command(String broker, String output, Path folder) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseParallelGC",
                "-Xms2g",
                "-Xmx2g",
                "-XX:+AlwaysPreTouch",
                "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
                "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                (isMillrace() ? MillraceW1.class : StreamsW1.class).getName(),
                broker,
                output,
                folder.toString(),
                String.valueOf(exactlyOnce),
                String.valueOf(threads));
    }
}
