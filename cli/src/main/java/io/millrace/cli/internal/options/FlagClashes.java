package io.millrace.cli.internal.options;

import io.millrace.connectors.api.CommandFlag;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.pipelines.internal.ConnectorClashes;
import io.millrace.pipelines.internal.Connectors;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Finds the connector that is at fault when picocli refuses a verb for having a flag twice. */
public final class FlagClashes {
    private FlagClashes() {}

    /** Refuses a connector with a flag that one of these annotated classes, or an earlier connector, has for something else. */
    public static void check(List<Class<?>> commands) {
        Map<String, String> owners = new HashMap<>();
        Stream.concat(
                        Stream.of("-h", "--help", "-V", "--version"),
                        commands.stream().flatMap(FlagClashes::builtIn))
                .forEach(flag -> owners.put(flag, "the command"));
        Map<String, String> uses = new HashMap<>();
        for (ConnectorFactory connector : Connectors.ALL) {
            flagsOf(connector).forEach((use, flag) -> {
                String owner = owners.putIfAbsent(flag.name(), ConnectorClashes.nameOf(connector));
                if (owner != null && !use.equals(uses.get(flag.name()))) {
                    throw ConnectorClashes.refusal(connector, "the flag " + flag.name(), owner);
                }
                uses.put(flag.name(), use);
            });
        }
    }

    /** By what each is used for. Connectors that share an option share its flag. */
    private static Map<String, CommandFlag> flagsOf(ConnectorFactory connector) {
        Map<String, CommandFlag> flags = new LinkedHashMap<>();
        connector
                .sourceOptions()
                .forEach(option -> option.flag().ifPresent(flag -> flags.put("source " + option.name(), flag)));
        connector
                .sinkOptions()
                .forEach(option -> option.flag().ifPresent(flag -> flags.put("sink " + option.name(), flag)));
        connector.connectionType().ifPresent(type -> {
            flags.put("servers of " + connector.scheme(), type.labels().flag());
            flags.put("settings of " + connector.scheme(), type.labels().settingsFlag());
            type.addressSettings().forEach((setting, flag) -> flags.put(setting + " of " + connector.scheme(), flag));
        });
        return flags;
    }

    private static Stream<String> builtIn(Class<?> command) {
        return Stream.<Class<?>>iterate(command, Objects::nonNull, Class::getSuperclass)
                .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
                .flatMap(FlagClashes::builtIn);
    }

    private static Stream<String> builtIn(Field field) {
        return field.isAnnotationPresent(Mixin.class)
                ? builtIn(field.getType())
                : Stream.ofNullable(field.getAnnotation(Option.class)).flatMap(option -> Arrays.stream(option.names()));
    }
}
