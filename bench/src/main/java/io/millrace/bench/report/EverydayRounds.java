package io.millrace.bench.report;

import io.millrace.bench.everyday.Case;
import io.millrace.bench.everyday.Comparison;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.measure.AlternatingLaps;
import io.millrace.bench.measure.Measurement;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Measures everyday cases, each in a new JVM. A figure's topic is how the job was started, and its subject the case's name. */
record EverydayRounds(Figures figures, Jvms jvms) {
    void measure(Case of, Comparison.Start start, int round, int seconds) throws IOException, InterruptedException {
        List<Measurement> said = jvms.run(
                AlternatingLaps.class,
                List.of(
                        of.name(),
                        Integer.toString(seconds),
                        Boolean.toString(start.locking()),
                        Boolean.toString(start.warmedUp())));
        said.forEach(each -> figures.add(start.toString(), of.name(), each.metric(), round, each.value()));
        System.err.println("round " + round + ", " + of + ", " + start + ": "
                + said.stream()
                        .limit(5)
                        .map(each -> each.metric() + " " + Markdown.number(each.value()))
                        .collect(Collectors.joining("; ")));
    }

    /** A row for each case that was measured with this start. */
    static String table(Figures figures, Comparison.Start start) {
        String topic = start.toString();
        return Markdown.table(
                List.of(
                        "Case (" + topic + ")",
                        "Keys",
                        AlternatingLaps.OWN_NS,
                        AlternatingLaps.PLAIN_NS,
                        AlternatingLaps.RATIO,
                        "Target",
                        AlternatingLaps.HAND_NS,
                        AlternatingLaps.HAND_RATIO,
                        AlternatingLaps.OWN_BYTES,
                        AlternatingLaps.PLAIN_BYTES),
                figures.subjects(topic).stream()
                        .map(name -> row(figures, start, Case.named(name)))
                        .toList());
    }

    /** The greatest of the cases' times over their targets, so at most 1 where all are met. */
    static double worstVsTarget(Figures figures) {
        String topic = Comparison.Start.USUAL.toString();
        return figures.subjects(topic).stream()
                .mapToDouble(name -> figures.median(topic, name, AlternatingLaps.RATIO)
                        / Case.named(name).kind().target())
                .max()
                .orElse(Double.NaN);
    }

    static double mostBytes(Figures figures) {
        String topic = Comparison.Start.USUAL.toString();
        return figures.subjects(topic).stream()
                .mapToDouble(name -> figures.median(topic, name, AlternatingLaps.OWN_BYTES))
                .max()
                .orElse(Double.NaN);
    }

    /** The other sides take no lock, so a job that does has no target. One that misses its kind's is held to the hand-written side. */
    private static List<String> row(Figures figures, Comparison.Start start, Case of) {
        String topic = start.toString();
        Collection<Double> ratios =
                figures.byRound(topic, of.name(), AlternatingLaps.RATIO).values();
        double target = of.kind().target();
        boolean isMissed = figures.median(topic, of.name(), AlternatingLaps.RATIO) > target;
        boolean isFarFromHand = figures.median(topic, of.name(), AlternatingLaps.HAND_RATIO) > Floors.GUARDED_TARGET;
        return List.of(
                of.name(),
                of.describeKeys(),
                Markdown.number(figures.median(topic, of.name(), AlternatingLaps.OWN_NS)),
                Markdown.number(figures.median(topic, of.name(), AlternatingLaps.PLAIN_NS)),
                Markdown.cell(ratios, true),
                start.locking() ? "" : Markdown.number(target) + (isMissed ? " **missed**" : ""),
                Markdown.number(figures.median(topic, of.name(), AlternatingLaps.HAND_NS)),
                Markdown.cell(
                                figures.byRound(topic, of.name(), AlternatingLaps.HAND_RATIO)
                                        .values(),
                                true)
                        + (isMissed && isFarFromHand && !start.locking() ? " **missed**" : ""),
                Markdown.number(figures.median(topic, of.name(), AlternatingLaps.OWN_BYTES)),
                Markdown.number(figures.median(topic, of.name(), AlternatingLaps.PLAIN_BYTES)));
    }
}
