package io.millrace.server.internal.access;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.api.Connection;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Relates the connections of the control API to the connectors that they are for. */
public final class ConnectionKinds {
    private ConnectionKinds() {}

    /** A connection of a connector's kind. */
    public static Connection.Builder connectionOf(ConnectorFactory connector) {
        String kind = typeOf(connector).labels().kind();
        return Stream.of(Connection.Kind.values())
                .filter(known -> known.name().equalsIgnoreCase(kind))
                .findFirst()
                .map(known -> Connection.newBuilder().setKind(known))
                .orElseGet(() -> Connection.newBuilder().setOtherKind(kind));
    }

    /** In lower case. */
    public static String kindOf(Connection connection) {
        return (connection.hasOtherKind()
                        ? connection.getOtherKind()
                        : connection.getKind().name())
                .toLowerCase(Locale.ROOT);
    }

    /** What the console's form needs to know of each kind, as a JSON array. */
    public static String describe() throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartArray();
            for (ConnectorFactory connector : Connectors.withConnections()) {
                ConnectionType type = typeOf(connector);
                json.writeStartObject();
                json.writeStringField("kind", type.labels().kind());
                json.writeBooleanField("isOther", connectionOf(connector).hasOtherKind());
                json.writeStringField("title", type.labels().title());
                json.writeStringField("address", type.labels().addressForm());
                json.writeStringField("root", Connectors.root(connector));
                json.writeStringField("folder", type.folder().orElse(""));
                json.writeStringField("item", connector.noun());
                json.writeFieldName("usualSettings");
                json.writeArray(
                        type.usualSettings().toArray(String[]::new),
                        0,
                        type.usualSettings().size());
                json.writeStringField(
                        "otherSetting",
                        type.allowedSettings().stream()
                                .filter(name -> !type.usualSettings().contains(name))
                                .findFirst()
                                .orElse(""));
                json.writeEndObject();
            }
            json.writeEndArray();
        }
        return text.toString();
    }

    /** Empty if that connector is not on the class path. */
    static Optional<ConnectorFactory> connectorOf(Connection connection) {
        return Connectors.withConnections().stream()
                .filter(connector -> typeOf(connector).labels().kind().equals(kindOf(connection)))
                .findFirst();
    }

    static ConnectionType typeOf(ConnectorFactory connector) {
        return connector.connectionType().orElseThrow();
    }

    static UsageException unknownKind() {
        return new UsageException(Connectors.withConnections().stream()
                .map(connector -> typeOf(connector).labels())
                .map(labels -> labels.kind().toUpperCase(Locale.ROOT) + ", at " + labels.addressForm())
                .collect(Collectors.joining(", or ", "a connection is of the kind ", "")));
    }
}
