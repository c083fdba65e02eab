package io.millrace.engine;

import java.util.List;
import java.util.stream.Stream;

/** A step's watermark by the documented rules, in seconds, for inputs with no wild times. */
final class ReferenceWatermark {
    static final long NEVER_IDLE = Long.MAX_VALUE;

    private final List<Feed> feeds;
    private final long disorder;
    private final long idleAfter;
    private long reached = Payment.NO_WATERMARK;

    private static final class Feed {
        private long highest = Payment.NO_WATERMARK;
        private long watermark = Payment.NO_WATERMARK;
        private long silence;
        private int rows;
    }

    ReferenceWatermark(int inputs, long disorder, long idleAfter) {
        this.feeds = Stream.generate(Feed::new).limit(inputs).toList();
        this.disorder = disorder;
        this.idleAfter = idleAfter;
    }

    long reached() {
        return reached;
    }

    long of(int input) {
        return feeds.get(input).watermark;
    }

    void afterRow(int input, long second) {
        Feed feed = feeds.get(input);
        feed.silence = 0;
        feed.highest = Math.max(feed.highest, second);
        if (++feed.rows > 1) {
            feed.watermark = feed.highest - disorder;
        }
        update();
    }

    void afterPause(long seconds) {
        for (Feed feed : feeds) {
            feed.silence += seconds;
            if (feed.silence >= idleAfter && feed.rows > 0) {
                feed.watermark = feed.highest - disorder;
            }
        }
        update();
    }

    private void update() {
        long whileAllIdle =
                feeds.stream().mapToLong(feed -> feed.watermark).max().orElseThrow()
                        + feeds.stream().mapToLong(feed -> feed.silence).min().orElseThrow();
        reached = Math.max(
                reached,
                feeds.stream()
                        .filter(feed -> feed.silence < idleAfter)
                        .mapToLong(feed -> feed.watermark)
                        .min()
                        .orElse(whileAllIdle));
    }
}
