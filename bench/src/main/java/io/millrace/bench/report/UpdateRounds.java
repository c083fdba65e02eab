package io.millrace.bench.report;

import io.millrace.bench.measure.Measurement;
import io.millrace.bench.measure.UpdatePause;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;

/** Measures updates, in a JVM for each mode and round, and spells their page. */
final class UpdateRounds {
    private static final String TOPIC = "A million text keys";
    private static final List<String> METRICS = List.of(
            UpdatePause.HELD,
            UpdatePause.FIRST_SWITCH,
            UpdatePause.LATER_SWITCHES,
            UpdatePause.ANY_CALL,
            UpdatePause.IN_CONTROL,
            UpdatePause.IN_CHECKPOINT,
            UpdatePause.AT_REST,
            UpdatePause.SLOW_CALLS,
            UpdatePause.SLOW_IN_CONTROL,
            UpdatePause.UPDATE_TIME,
            UpdatePause.COLLECTIONS);

    private UpdateRounds() {}

    static String measure(Figures figures, Jvms jvms, int rounds) throws IOException, InterruptedException {
        for (int round = 0; round < rounds; round++) {
            for (UpdatePause.Mode mode : UpdatePause.Mode.values()) {
                for (Measurement figure : jvms.run(UpdatePause.class, List.of(mode.name()))) {
                    figures.add(TOPIC, mode.title, figure.metric(), round, figure.value());
                }
            }
        }
        return """
            # Updates

            %s wrote this page on %s, with %s on %s. [The method](../docs/benchmarks.md#updates) says what is measured.
            A figure is the median of the rounds, with their least and greatest. The target is a longest call of under 1 ms.
            The load average was %s at the end. Much over 2, other work had the cores, and the figures mostly measure that.

            %s""".formatted(
                figures.notes.get("Command"),
                figures.notes.get("Date"),
                figures.notes.get("JDK"),
                figures.notes.get("Machine"),
                Markdown.digits(ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage(), 2),
                Markdown.table(figures, TOPIC, METRICS, metric -> true));
    }
}
