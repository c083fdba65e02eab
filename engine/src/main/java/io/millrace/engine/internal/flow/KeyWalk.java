package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Inspectable;
import io.millrace.operators.internal.key.KeyShare;
import io.millrace.operators.internal.key.Keying;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import java.util.List;
import java.util.function.Predicate;

/** Goes through the keys of an operator, on its thread. */
public final class KeyWalk {
    private KeyWalk() {}

    /** Gives each key once, as a row that is valid during the call, for as long as the visitor says true. */
    public static void walk(Inspectable operator, Keying keying, Predicate<FlatRow> visitor) {
        KeyShare keys = new KeyShare(keying, 0, 1);
        List<OffHeapMap> maps = operator.keyMaps();
        for (int i = 0; i < maps.size(); i++) {
            OffHeapMap map = maps.get(i);
            for (long entry = map.first(); entry != StateStore.NONE; entry = map.next(entry)) {
                FlatRow keyRow = keys.keyOf(map, entry);
                if (maps.subList(0, i).stream().noneMatch(earlier -> keys.isIn(earlier, keyRow))
                        && !visitor.test(keyRow)) {
                    return;
                }
            }
        }
    }
}
