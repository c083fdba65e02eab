package io.millrace.operators.internal.logical;

import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowWidener;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import io.millrace.state.internal.collection.Deques;
import io.millrace.state.internal.collection.RankTrees;
import io.millrace.state.internal.map.NestedMaps;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** The codecs of the structures that state is built from. */
public final class StateCodecs {
    /** The start time of a chain's block. */
    public static final String START = "start";

    private StateCodecs() {}

    /** A blob's holder, as bytes. */
    public static StateCodec blob(StateStore store) {
        return StateCodec.of(
                holder -> Blobs.isSet(store, holder)
                        ? bytesAt(store, Blobs.address(store, holder), Blobs.length(store, holder))
                        : null,
                (value, holder, key) -> {
                    UnsafeBuffer bytes = new UnsafeBuffer((byte[]) value);
                    Blobs.set(store, holder, bytes, 0, bytes.capacity());
                });
    }

    /** A cell of rows of this schema. It also loads rows that lack some of the fields. */
    public static StateCodec row(RowCells cells, Schema schema) {
        UnaryOperator<FlatRow> widener = RowWidener.to(schema);
        return StateCodec.of(
                cell -> cells.inPlace() || Blobs.isSet(cells.store(), cell)
                        ? cells.read(cell, FlatRow.view(schema))
                        : null,
                (value, cell, key) -> cells.put(cell, widener.apply((FlatRow) value)));
    }

    /** The address of a block of a fixed size, or NONE. */
    public static StateCodec pointer(StateStore store, int blockBytes, StateCodec block) {
        return StateCodec.of(
                holder -> store.getLong(holder) == StateStore.NONE ? null : block.read(store.getLong(holder)),
                (value, holder, key) -> {
                    store.putLong(holder, store.allocate(blockBytes));
                    block.load(value, store.getLong(holder), key);
                });
    }

    /** A deque's root, as a list. */
    public static StateCodec deque(Deques lists, StateStruct element) {
        return list(
                root -> IntStream.range(0, lists.size(root)).mapToObj(i -> element.read(lists.at(root, i))),
                (values, root, key) -> element.load(values, lists.addLast(root), key));
    }

    /** A nested map's root, as a list in order of insertion, whose elements each have their key under this name too. */
    public static StateCodec map(NestedMaps maps, String keyName, NestedKey keys, StateStruct entry) {
        return list(
                root -> addresses(maps.first(root), maps::next)
                        .mapToObj(each -> entry.read(each)
                                .withLazy(
                                        keyName,
                                        () -> keys.read(maps.store(), maps.keyAddress(each), maps.keyLength(each)))),
                (values, root, key) -> {
                    DirectBuffer bytes = keys.encode(Objects.requireNonNull(values.get(keyName)));
                    entry.load(values, maps.findOrInsert(root, bytes, 0, bytes.capacity()), key);
                });
    }

    /** A sorted bag's holder, as a list of its distinct values in rising order. */
    public static StateCodec bag(RankTrees trees) {
        return list(
                holder -> LongStream.iterate(
                                0,
                                rank -> rank < trees.size(holder),
                                rank -> rank + trees.copies(trees.nodeAt(holder, rank)))
                        .map(rank -> trees.nodeAt(holder, rank))
                        .mapToObj(node -> StateValues.NONE
                                .with("high", trees.high(node))
                                .with("low", trees.low(node))
                                .with("copies", trees.copies(node))),
                (values, holder, key) ->
                        trees.add(holder, values.number("high"), values.number("low"), values.number("copies")));
    }

    /** The addresses from this one up to NONE. */
    public static LongStream addresses(long first, LongUnaryOperator next) {
        return LongStream.iterate(first, address -> address != StateStore.NONE, next);
    }

    static byte[] bytesAt(StateStore store, long address, int length) {
        byte[] bytes = new byte[length];
        store.read(address).bytes().getBytes(StateStore.offset(address), bytes);
        return bytes;
    }

    private static StateCodec list(LongFunction<Stream<StateValues>> elements, StateStruct.Loading append) {
        return StateCodec.of(
                address -> elements.apply(address).toList(),
                (value, address, key) -> StateValues.listOf(value).forEach(each -> append.load(each, address, key)));
    }
}
