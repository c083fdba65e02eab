package io.millrace.operators.reference;

import java.util.ArrayList;
import java.util.List;

/** Makes a step's trials. Each gets a number of its own, by which the step picks its settings, and the feed its seed. */
final class Trials {
    /** Makes one trial. */
    interface Maker<V> {
        Trial of(Feed feed, V variant, int number);
    }

    private Trials() {}

    /** Each variant with each shape. */
    static <V> List<Trial> of(List<KeyShape> shapes, List<V> variants, Maker<V> maker) {
        List<Trial> trials = new ArrayList<>();
        for (int shape = 0; shape < shapes.size(); shape++) {
            for (int variant = 0; variant < variants.size(); variant++) {
                // The steps are prime to every period that is picked by, so each shape and each variant meets every
                // setting.
                int number = 7 * shape + 11 * variant;
                trials.add(maker.of(Feed.small(shapes.get(shape), number), variants.get(variant), number));
            }
        }
        return trials;
    }
}
