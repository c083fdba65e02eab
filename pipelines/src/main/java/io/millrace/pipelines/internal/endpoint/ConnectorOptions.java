package io.millrace.pipelines.internal.endpoint;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.api.Endpoint;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Checks a source's or a sink's settings against the options that its connector declares. */
final class ConnectorOptions {
    private ConnectorOptions() {}

    /**
     * Refuses an option of another connector, and a required one that is missing. The options of files are exempt, since the command gives
     * them to every source.
     *
     * @param side such as {@code ConnectorFactory::sinkOptions}
     */
    static void check(
            ConnectorFactory connector,
            Function<ConnectorFactory, List<ConnectorOption<?>>> side,
            Endpoint endpoint,
            String path) {
        List<ConnectorOption<?>> own = side.apply(connector);
        Connectors.options(side).forEach((name, declared) -> {
            if (endpoint.options().containsKey(name)
                    && !Connectors.has(own, name)
                    && !Connectors.has(side.apply(Connectors.FILES), name)) {
                throw new UsageException(declared.stream()
                        .flatMap(option -> option.ifMisused().stream())
                        .findFirst()
                        .map(message -> message.replace("%s", path))
                        .orElseGet(() -> "'" + name + "' is for "
                                + Connectors.nouns(other -> Connectors.has(side.apply(other), name))
                                + ": leave it out for " + path));
            }
        });
        for (ConnectorOption<?> option : own) {
            if (option.required().isPresent() && !endpoint.options().containsKey(option.name())) {
                String what = option.flag()
                        .map(flag ->
                                "its " + flag.label().replaceFirst(".*=", "").toLowerCase(Locale.ROOT))
                        .orElse("it");
                throw new UsageException(option.required().get() + ": give " + what + " in '" + option.name() + "'");
            }
        }
    }
}
