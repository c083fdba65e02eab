package io.millrace.pipelines.internal;

import io.millrace.engine.internal.client.Secrets;

/** Tells the address of a server from the name of a file. */
public final class Addresses {
    private Addresses() {}

    public static boolean isKafka(String text) {
        return text.regionMatches(true, 0, "kafka:", 0, 6) || text.startsWith("/dev/kafka/");
    }

    public static boolean isDatabase(String text) {
        return text.startsWith("jdbc:");
    }

    /** It refuses an address of any other kind, which would only be a file that is not there. */
    public static boolean isServer(String text) {
        if (isKafka(text) || isDatabase(text)) {
            return true;
        }
        if (text.matches("(?s)[A-Za-z][\\w+:]+://.*")) {
            throw new UsageException("can't use " + shown(text)
                    + ": give a file, kafka://HOST:PORT/TOPIC, or jdbc:postgresql://HOST/DATABASE");
        }
        return false;
    }

    /** A message that may quote arguments, without the passwords of any addresses. */
    public static String shown(String text) {
        return Secrets.hideInAddresses(text);
    }
}
