package io.millrace.connectors.kafka.internal.factory;

import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.kafka.KafkaChanges;
import io.millrace.connectors.kafka.KafkaFormat;
import io.millrace.connectors.kafka.KafkaOutput;
import io.millrace.connectors.kafka.KafkaSnapshots;
import io.millrace.connectors.kafka.KafkaTimestamp;
import io.millrace.connectors.kafka.internal.client.KafkaRemedies;
import io.millrace.connectors.kafka.internal.client.ReadPlan;
import io.millrace.connectors.kafka.internal.client.TopicAddress;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.internal.convert.TimestampText;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** {@code kafka://host:port/topic?name=value&...}, as users write it. */
record KafkaAddress(String servers, String topic, Map<String, String> parameters) {
    private static final Pattern FORM =
            Pattern.compile("kafka://([^/?]+)/([^/?]+)/?(?:\\?(.*))?", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final List<String> OF_INPUTS =
            List.of("start", "stop", "format", "group", "deleted", "unwrap", "changes", "nulls", "snapshots");
    private static final List<String> OF_OUTPUTS = List.of("format", "timestamp");

    static KafkaAddress ofInput(String text) {
        return parse(text, OF_INPUTS, "an input");
    }

    static KafkaAddress ofOutput(String text) {
        return parse(text, OF_OUTPUTS, "an output");
    }

    TopicAddress topic(ClientSettings settings) {
        String group = parameters.get("group");
        return new TopicAddress(servers, topic, group == null ? settings : settings.with(TopicAddress.GROUP, group));
    }

    ReadPlan reading(boolean stopsAtEnd) {
        String format = parameters.get("format");
        String stop = parameters.get("stop");
        String deleted = parameters.get("deleted");
        String unwrap = parameters.get("unwrap");
        String changes = parameters.get("changes");
        return new ReadPlan(
                format == null ? null : format("format", format),
                start(parameters.getOrDefault("start", "earliest")),
                (stop != null && ConnectorOption.oneOf("stop", stop, Map.of("end", true, "never", false)))
                        || stopsAtEnd,
                deleted != null && ConnectorOption.oneOf("deleted", deleted, Map.of("skip", true, "fail", false)),
                unwrap != null && ConnectorOption.oneOf("unwrap", unwrap, Map.of("debezium", true, "none", false)),
                changes == null
                        ? null
                        : ConnectorOption.oneOf(
                                "changes",
                                changes,
                                Map.of(
                                        "upsert",
                                        KafkaChanges.UPSERT,
                                        "shared",
                                        KafkaChanges.SHARED,
                                        "log",
                                        KafkaChanges.LOG,
                                        "none",
                                        KafkaChanges.NONE)),
                ConnectorOption.oneOf(
                        "nulls", parameters.getOrDefault("nulls", "check"), Map.of("trust", true, "check", false)),
                ConnectorOption.oneOf(
                        "snapshots",
                        parameters.getOrDefault("snapshots", "stop"),
                        Map.of(
                                "stop",
                                KafkaSnapshots.STOP,
                                "whole",
                                KafkaSnapshots.WHOLE,
                                "partial",
                                KafkaSnapshots.PARTIAL)));
    }

    /** Hosts with commas between, each with Kafka's usual port if it names none. */
    static String withPorts(String servers) {
        return Arrays.stream(servers.split(",", -1))
                .map(server -> server.matches("[^:]+|.*]") ? server + ":9092" : server)
                .collect(Collectors.joining(","));
    }

    KafkaOutput output(String defaultFormat) {
        return KafkaOutput.of(servers, topic)
                .timestamp(ConnectorOption.oneOf(
                        "timestamp",
                        parameters.getOrDefault("timestamp", "auto"),
                        Map.of("auto", KafkaTimestamp.AUTO, "event", KafkaTimestamp.EVENT, "now", KafkaTimestamp.NOW)))
                .format(ConnectorOption.oneOf(
                        "format",
                        parameters.getOrDefault("format", defaultFormat),
                        Map.of("json", KafkaFormat.JSON, "raw", KafkaFormat.RAW)));
    }

    static KafkaFormat format(String option, String name) {
        return ConnectorOption.oneOf(
                option, name, Map.of("json", KafkaFormat.JSON, "avro", KafkaFormat.AVRO, "raw", KafkaFormat.RAW));
    }

    private static Instant start(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "earliest" -> ReadPlan.EARLIEST;
            case "latest" -> ReadPlan.LATEST;
            default -> {
                long timeNs = new TimestampText().parse(value);
                if (timeNs == TimestampText.INVALID) {
                    throw new IllegalArgumentException("start can't be '" + value
                            + "': give earliest, latest, or a time such as 2025-03-03T14:30:00Z");
                }
                yield Instant.ofEpochSecond(0, timeNs);
            }
        };
    }

    private static KafkaAddress parse(String text, List<String> known, String role) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + ClientSettings.none().hideIn(text)
                    + "' is no topic's address: write kafka://HOST:PORT/TOPIC");
        }
        Map<String, String> parameters = new HashMap<>();
        for (String parameter :
                parts.group(3) == null ? new String[0] : parts.group(3).split("&", -1)) {
            String[] named = parameter.split("=", 2);
            String name = named[0].toLowerCase(Locale.ROOT);
            if (!known.contains(name)) {
                throw new InvalidPipelineException(Diagnostic.of(
                        Diagnostic.Code.INVALID,
                        "the address of " + role + " has no parameter '" + named[0] + "'",
                        KafkaRemedies.CLIENT_SETTINGS.advise(
                                "give " + String.join(", ", known) + ", and put the client's own settings in")));
            }
            if (named.length < 2 || named[1].isEmpty() || parameters.put(name, named[1]) != null) {
                throw new IllegalArgumentException(
                        "the address needs one value for " + name + ": write " + name + "=VALUE once");
            }
        }
        KafkaAddress address = new KafkaAddress(withPorts(parts.group(1)), parts.group(2), parameters);
        address.topic(ClientSettings.none()); // Checks the servers and the name.
        return address;
    }
}
