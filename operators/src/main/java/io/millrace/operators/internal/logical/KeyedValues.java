package io.millrace.operators.internal.logical;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A map of keys in the logical form, given the struct of its values. */
public record KeyedValues(KeySelector keying, KeyAccess keys, StateStruct struct) {
    public Stream<StateSource.Entry> entries() {
        Column[] columns = keying.columns().toArray(Column[]::new);
        return keys.addresses().mapToObj(address -> {
            FlatRow key = FlatRow.allocate(keying.schema(), FlatRow.MAX_BYTES);
            keys.writeKey(address, key, columns);
            return new StateSource.Entry(key, struct.read(address));
        });
    }

    public @Nullable StateValues find(FlatRow key) {
        long address = keys.find(key);
        return address == StateStore.NONE ? null : struct.read(address);
    }

    /** Adds a key that is not there yet. */
    public void load(FlatRow key, StateValues values) {
        long address = keys.findOrInsert(key);
        struct.load(values, address, address);
    }
}
