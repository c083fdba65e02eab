package io.millrace.operators.internal;

import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import java.util.List;

/** An operator that can show what it holds for a key. */
public interface Inspectable {
    /** Copies the state of this row's key, and changes nothing that a later result depends on. It is called between entries, and allocates. */
    void inspect(FlatRow keyRow, KeyCopy copy);

    /** The maps that hold its keys. A key may be in several. */
    List<OffHeapMap> keyMaps();
}
