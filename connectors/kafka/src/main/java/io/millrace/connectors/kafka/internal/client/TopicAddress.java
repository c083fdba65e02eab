package io.millrace.connectors.kafka.internal.client;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.row.diagnostic.Diagnostic;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** A topic, with its cluster's address and client settings. */
public record TopicAddress(String servers, String name, ClientSettings settings) {
    public static final String GROUP = "group.id";

    public static final System.Logger LOG = System.getLogger("io.millrace.connectors.kafka");

    private static final Pattern SERVER = Pattern.compile("\\s*(?:[\\w.-]+|\\[[\\w:.%]+]):\\d{1,5}\\s*");
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1,249}");

    public TopicAddress {
        checkServers(servers);
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'" + name + "' is no Kafka topic: give up to 249 letters, digits, dots, underscores and hyphens");
        }
    }

    static void checkServers(String servers) {
        if (servers.contains("@")) {
            throw new InvalidPipelineException(Diagnostic.of(
                    Diagnostic.Code.INVALID,
                    "a Kafka address takes no user or password",
                    KafkaRemedies.CLIENT_SETTINGS.advise("put them in")));
        }
        for (String server : servers.split(",", -1)) {
            if (!SERVER.matcher(server).matches()) {
                throw new IllegalArgumentException(
                        "'" + server + "' is no Kafka server: give a host and a port, such as localhost:9092");
            }
        }
    }

    /** With further settings, which replace those of their names. */
    public TopicAddress with(ClientSettings more) {
        Map<String, String> all = new HashMap<>(settings.values());
        all.putAll(more.values());
        return new TopicAddress(servers, name, ClientSettings.of(all));
    }

    public String place(int partition, long offset) {
        return "topic " + name + " partition " + partition + " offset " + offset;
    }

    @Override
    public String toString() {
        return "kafka://" + servers + "/" + name;
    }
}
