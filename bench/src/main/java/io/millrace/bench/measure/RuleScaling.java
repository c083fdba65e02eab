package io.millrace.bench.measure;

import io.millrace.bench.own.CardRules;
import io.millrace.bench.own.Language;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.RuleMetrics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;

/** Times checks by one of {@link CardRules} and by all twenty. */
public final class RuleScaling {
    private RuleScaling() {}

    /** The arguments are the {@link Language}, a card's payments a day, and whether the jobs have a journal. */
    public static void main(String[] args) throws IOException {
        Language language = Language.valueOf(args[0]);
        Function<Path, JobOptions> options =
                folder -> Boolean.parseBoolean(args[2]) ? JobOptions.inline().journal(folder) : JobOptions.inline();
        try (TempFolder first = TempFolder.create();
                TempFolder second = TempFolder.create();
                Job one = CardRules.pipeline(language, false).start(options.apply(first.folder()));
                Job twenty = CardRules.pipeline(language, true).start(options.apply(second.folder()))) {
            new PaymentTurns(Integer.parseInt(args[1]))
                    .compare("One rule", one, "Twenty rules", twenty, "Twenty over one");
            long hits = one.metrics().rule(CardRules.FIRST).hits();
            if (hits != twenty.metrics().rule(CardRules.FIRST).hits()) {
                throw new IllegalStateException("the first rule has " + hits + " hits by itself, and other hits among "
                        + twenty.metrics().rules());
            }
            Measurement.report("Hits of all twenty", (double) twenty.metrics().rules().stream()
                    .mapToLong(RuleMetrics::hits)
                    .sum());
        }
    }
}
