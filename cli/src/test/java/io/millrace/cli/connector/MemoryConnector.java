package io.millrace.cli.connector;

import io.millrace.connectors.api.CommandFlag;
import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.api.SourceRequest;
import io.millrace.engine.Adapter;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A connector that only the tests' class path has, and that uses only public types: lists of numbers at {@code memory://STORE/LIST}. */
public final class MemoryConnector implements ConnectorFactory, ConnectionType {
    /** By address. */
    static final Map<String, List<Long>> LISTS = new ConcurrentHashMap<>();

    private static final Schema NUMBERS = Schema.builder().int64("n").build();

    private static final ConnectorOption<Long> FIRST = ConnectorOption.integer("first", "How many numbers to read.")
            .flag("--first", "NAME=N", "Read only the first N numbers of a list.");

    private static final ConnectorOption<String> SIGN = ConnectorOption.choice(
                    "sign", "The sign to write.", "same", "opposite")
            .flag("--sign", "same|opposite", "The sign of 100% of a list's numbers.");

    @Override
    public String scheme() {
        return "memory";
    }

    @Override
    public String noun() {
        return "list";
    }

    @Override
    public String addressForm() {
        return "memory://STORE/LIST";
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.STREAM, Ability.SINK);
    }

    @Override
    public List<ConnectorOption<?>> sourceOptions() {
        return List.of(FIRST);
    }

    @Override
    public List<ConnectorOption<?>> sinkOptions() {
        return List.of(SIGN);
    }

    @Override
    public Optional<ConnectionType> connectionType() {
        return Optional.of(this);
    }

    @Override
    public Optional<String> identity(String address) {
        return Optional.of(address);
    }

    @Override
    public Source source(Endpoint endpoint, SourceRequest request) throws IOException {
        List<Long> numbers = LISTS.get(endpoint.address());
        if (numbers == null) {
            throw new IOException("there is no list at " + endpoint);
        }
        return Adapter.ofRows(NUMBERS)
                .source(numbers.stream()
                        .limit(endpoint.get(FIRST).orElse(Long.MAX_VALUE))
                        .<Row>map(MemoryConnector::rowOf)
                        .toList());
    }

    @Override
    public Sink sink(Endpoint endpoint) {
        long factor = endpoint.get(SIGN).orElse("same").equals("same") ? 1 : -1;
        return row -> LISTS.computeIfAbsent(endpoint.address(), address -> new CopyOnWriteArrayList<>())
                .add(factor * (Long) Objects.requireNonNull(row.toMap().get("n")));
    }

    @Override
    public Labels labels() {
        return new Labels(
                "store",
                "Memory",
                "memory store",
                "STORE",
                "here=main",
                new CommandFlag("--store", "NAME=STORE", "A store of lists."),
                new CommandFlag("--store-config", "FILE", "Its settings."));
    }

    @Override
    public Optional<String> folder() {
        return Optional.of("lists");
    }

    @Override
    public Endpoint parse(String address) {
        return new Endpoint(address, ClientSettings.none());
    }

    @Override
    public String checkHealth(Endpoint server, Duration timeout) {
        return "lists: " + list(server, timeout);
    }

    @Override
    public List<String> list(Endpoint server, Duration timeout) {
        String prefix = "memory://" + server.address() + "/";
        return LISTS.keySet().stream()
                .filter(address -> address.startsWith(prefix))
                .map(address -> address.substring(prefix.length()))
                .sorted()
                .toList();
    }

    @Override
    public List<String> allowedSettings() {
        return List.of("password");
    }

    private static Row rowOf(long number) {
        RowWriter row = NUMBERS.newRow();
        row.set(NUMBERS.longField("n"), number);
        return row;
    }
}
