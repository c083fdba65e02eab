package io.millrace.bench.peers.flink;

import io.millrace.bench.contest.Results;
import io.millrace.bench.peers.LapFeed;
import java.io.Serializable;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Adds each record's digest to the current feed's results. */
final class ResultsSink<T> implements Sink<T> {
    interface Digest<T> extends Serializable {
        long of(T result);
    }

    private final Digest<T> digest;

    ResultsSink(Digest<T> digest) {
        this.digest = digest;
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) {
        Results results = LapFeed.current().track().results();
        return new SinkWriter<>() {
            @Override
            public void write(T result, Context unused) {
                results.add(digest.of(result));
            }

            @Override
            public void flush(boolean endOfInput) {}

            @Override
            public void close() {}
        };
    }
}
