package io.millrace.connectors.kafka;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Source;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.Map;

/** A topic's source whose journal gets offsets and no epochs, as one of format version 1 has. */
final class WithoutEpochs implements PartitionedSource {
    private final PartitionedSource source;

    WithoutEpochs(Source topic) {
        source = (PartitionedSource) topic;
    }

    @Override
    public Map<Integer, Long> begin(Map<Integer, Long> journaled, Reports reports) throws IOException {
        Object forgetful = Proxy.newProxyInstance(
                Reports.class.getClassLoader(),
                new Class<?>[] {Reports.class},
                (proxy, method, arguments) ->
                        method.getName().equals("entered") ? null : method.invoke(reports, arguments));
        return source.begin(journaled, (Reports) forgetful);
    }

    @Override
    public Schema schema() {
        return source.schema();
    }

    @Override
    public void open() throws IOException {
        source.open();
    }

    @Override
    public String identity() {
        return source.identity();
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        return source.next(row);
    }

    @Override
    public long position() {
        return source.position();
    }

    @Override
    public String describe(long position) {
        return source.describe(position);
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
