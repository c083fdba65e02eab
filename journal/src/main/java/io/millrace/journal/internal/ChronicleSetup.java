package io.millrace.journal.internal;

import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.FileSystems;
import java.util.List;
import net.openhft.chronicle.queue.ChronicleQueue;

/** What Chronicle Queue needs from the JVM before its first use. */
final class ChronicleSetup {
    private static final String FLAGS =
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-exports=java.base/sun.nio.ch=ALL-UNNAMED --add-exports=java.base/jdk.internal.ref=ALL-UNNAMED";

    private ChronicleSetup() {}

    static void prepare() throws IOException {
        Module base = Object.class.getModule();
        Module user = ChronicleQueue.class.getModule();
        if (!base.isOpen("java.lang.reflect", user) || !base.isExported("sun.nio.ch", user)) {
            throw new IOException("a journal needs JVM flags that this JVM lacks: start it with " + FLAGS);
        }
        if (!FileSystems.getDefault().supportedFileAttributeViews().contains("posix")
                || ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN) {
            throw new IOException(
                    "a journal needs a POSIX file system and a little-endian machine: run the job on Linux, or without a journal");
        }
        // Only system properties turn these off. A host that has set either keeps its choice.
        for (String feature : List.of("chronicle.analytics.disable", "chronicle.announcer.disable")) {
            System.getProperties().putIfAbsent(feature, "true");
        }
    }
}
