package org.tailfold;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A buffer's claim on memory. It ends once: when the buffer is closed, or when nothing can reach it any more. */
final class Lease {
    private static final Cleaner CLEANER = Cleaner.create();

    private final Consumer<Lease> free;
    private @Nullable PhantomReference<Buffer> holder;
    private Cleaner.@Nullable Cleanable cleaning;
    private boolean hasEnded;

    /** @param free must not refer to the buffer */
    Lease(Consumer<Lease> free) {
        this.free = free;
    }

    synchronized void heldBy(Buffer buffer) {
        holder = new PhantomReference<>(buffer, null);
        cleaning = CLEANER.register(buffer, this::end);
    }

    /** Does not wait for the cleaner's thread to get round to it. */
    synchronized void endIfDropped() {
        if (holder != null && holder.refersTo(null)) {
            end();
        }
    }

    synchronized void end() {
        if (!hasEnded) {
            hasEnded = true;
            if (cleaning != null) {
                cleaning.clean();
            }
            free.accept(this);
        }
    }
}
