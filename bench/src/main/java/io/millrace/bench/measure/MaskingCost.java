package io.millrace.bench.measure;

import io.millrace.bench.own.FraudRule;
import io.millrace.bench.own.Language;
import io.millrace.bench.own.MaskedFraudRule;
import io.millrace.bench.own.RunMode;
import io.millrace.engine.Job;
import java.io.IOException;

/** Times each call of the fraud rule with its card masked and in clear, as {@link FraudBesideFloor} does. */
public final class MaskingCost {
    private MaskingCost() {}

    /** The arguments are the {@link Language} and the {@link RunMode}. */
    public static void main(String[] args) throws IOException {
        Language language = Language.valueOf(args[0]);
        RunMode way = RunMode.valueOf(args[1]);
        try (TempFolder ofMasked = TempFolder.create();
                TempFolder ofClear = TempFolder.create();
                Job masked = MaskedFraudRule.pipeline(language).start(way.options(ofMasked.folder()));
                Job clear = FraudRule.pipeline(language).start(way.options(ofClear.folder()))) {
            new FraudBesideFloor("masked", "clear", "p50 over the clear one's")
                    .compare(new MaskedFraudRule(masked)::check, new FraudRule(clear)::check);
        }
    }
}
