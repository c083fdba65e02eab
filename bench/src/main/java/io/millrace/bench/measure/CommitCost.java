package io.millrace.bench.measure;

import io.millrace.bench.own.CardRules;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import java.io.IOException;

/** Times journaled checks against a card's daily limit, with and without {@code COMMIT WHEN}. */
public final class CommitCost {
    private CommitCost() {}

    /** The argument is a card's payments a day. */
    public static void main(String[] args) throws IOException {
        try (TempFolder first = TempFolder.create();
                TempFolder second = TempFolder.create();
                Job plain =
                        CardRules.dailyLimit(false).start(JobOptions.inline().journal(first.folder()));
                Job guarded =
                        CardRules.dailyLimit(true).start(JobOptions.inline().journal(second.folder()))) {
            new PaymentTurns(Integer.parseInt(args[0]))
                    .compare("Without", plain, "With COMMIT WHEN", guarded, "With over without");
            Measurement.report(
                    "Refused, %",
                    100.0
                            * guarded.metrics().rule(CardRules.FIRST).hits()
                            / guarded.metrics().inputs().get(0).read());
        }
    }
}
