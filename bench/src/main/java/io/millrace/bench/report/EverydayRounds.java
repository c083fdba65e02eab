package io.millrace.bench.report;

import io.millrace.bench.everyday.Case;
import io.millrace.bench.everyday.Duel;
import io.millrace.bench.floor.Floors;
import io.millrace.bench.measure.Said;
import io.millrace.bench.measure.Turns;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Measures everyday cases, each in a new JVM. A figure's topic is how the job was started, and its subject the case's name. */
record EverydayRounds(Figures figures, Jvms jvms) {
    void measure(Case of, Duel.Start start, int round, int seconds) throws IOException, InterruptedException {
        List<Said> said = jvms.run(
                Turns.class,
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
    static String table(Figures figures, Duel.Start start) {
        String topic = start.toString();
        return Markdown.table(
                List.of(
                        "Case (" + topic + ")",
                        "Keys",
                        Turns.OWN_NS,
                        Turns.PLAIN_NS,
                        Turns.RATIO,
                        "Target",
                        Turns.HAND_NS,
                        Turns.HAND_RATIO,
                        Turns.OWN_BYTES,
                        Turns.PLAIN_BYTES),
                figures.subjects(topic).stream()
                        .map(name -> row(figures, start, Case.named(name)))
                        .toList());
    }

    /** The greatest of the cases' times over their targets, so at most 1 where all are met. */
    static double worstVsTarget(Figures figures) {
        String topic = Duel.Start.USUAL.toString();
        return figures.subjects(topic).stream()
                .mapToDouble(name -> figures.median(topic, name, Turns.RATIO)
                        / Case.named(name).kind().target())
                .max()
                .orElse(Double.NaN);
    }

    static double mostBytes(Figures figures) {
        String topic = Duel.Start.USUAL.toString();
        return figures.subjects(topic).stream()
                .mapToDouble(name -> figures.median(topic, name, Turns.OWN_BYTES))
                .max()
                .orElse(Double.NaN);
    }

    /** The other sides take no lock, so a job that does has no target. One that misses its kind's is held to the hand-written side. */
    private static List<String> row(Figures figures, Duel.Start start, Case of) {
        String topic = start.toString();
        Collection<Double> ratios =
                figures.byRound(topic, of.name(), Turns.RATIO).values();
        double target = of.kind().target();
        boolean isMissed = figures.median(topic, of.name(), Turns.RATIO) > target;
        boolean isFarFromHand = figures.median(topic, of.name(), Turns.HAND_RATIO) > Floors.GUARDED_TARGET;
        return List.of(
                of.name(),
                of.describeKeys(),
                Markdown.number(figures.median(topic, of.name(), Turns.OWN_NS)),
                Markdown.number(figures.median(topic, of.name(), Turns.PLAIN_NS)),
                Markdown.cell(ratios, true),
                start.locking() ? "" : Markdown.number(target) + (isMissed ? " **missed**" : ""),
                Markdown.number(figures.median(topic, of.name(), Turns.HAND_NS)),
                Markdown.cell(
                                figures.byRound(topic, of.name(), Turns.HAND_RATIO)
                                        .values(),
                                true)
                        + (isMissed && isFarFromHand && !start.locking() ? " **missed**" : ""),
                Markdown.number(figures.median(topic, of.name(), Turns.OWN_BYTES)),
                Markdown.number(figures.median(topic, of.name(), Turns.PLAIN_BYTES)));
    }
}
