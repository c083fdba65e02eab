package io.millrace.bench.report;

import io.millrace.bench.disorder.DisorderCase;
import io.millrace.bench.measure.DisorderCost;
import io.millrace.bench.measure.Measurement;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Measures cases of disorder, each in a new JVM. A figure's subject is the case's label. */
record DisorderRounds(Figures figures, Jvms jvms) {
    static final String TOPIC = "One key's rows out of order";

    /** It throws {@link IllegalArgumentException}, with a message for the user, where no label has the pattern in it. */
    static List<DisorderCase> matching(String pattern) {
        Pattern wanted = Pattern.compile(pattern);
        List<DisorderCase> cases = Stream.of(DisorderCase.values())
                .filter(each -> wanted.matcher(each.label()).find())
                .toList();
        if (cases.isEmpty()) {
            throw new IllegalArgumentException("no case matches " + pattern + ": the cases are "
                    + Stream.of(DisorderCase.values()).map(DisorderCase::label).toList());
        }
        return cases;
    }

    void measure(List<DisorderCase> cases, int round) throws IOException, InterruptedException {
        for (DisorderCase each : cases) {
            for (Measurement said : jvms.run(DisorderCost.class, List.of(each.name()))) {
                figures.add(TOPIC, each.label(), said.metric(), round, said.value());
            }
            System.err.println("round " + round + ", disorder, " + each.label() + ": "
                    + Markdown.cell(
                            figures.byRound(TOPIC, each.label(), DisorderCost.RATIO)
                                    .values(),
                            true));
        }
    }

    String table() {
        return Markdown.table(figures, TOPIC, figures.metrics(TOPIC), metric -> false) + "\nThe target is at most "
                + Markdown.number(DisorderCase.TARGET) + " times the CPU.\n";
    }
}
