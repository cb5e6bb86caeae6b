package org.tailfold.compiler.plan;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.runtime.HostCopies;

/** A fetch or a delivery, with what can be worked out before the run. */
public final class Transfer {
    private final Box box;
    private final Layout inArray;
    private final Layout staging;
    private final long bytes;
    private final @Nullable Long contiguousStart;

    public Transfer(Layout array, Box box) {
        this.box = box;
        this.inArray = array.slice(box);
        this.staging = HostCopies.dense(inArray);
        this.bytes = inArray.denseBytes();
        this.contiguousStart = HostCopies.contiguousStart(inArray);
    }

    public void fetch(Storage array, Storage into, Machine.Workspace workspace) {
        if (array instanceof Storage.Host host && contiguousStart != null) {
            workspace.upload(host.memory().asSlice(contiguousStart, bytes), into, 0);
            return;
        }
        HostCopies.forEachPiece(staging, (part, piece, offset) -> {
            switch (array) {
                case Storage.Host host -> HostCopies.copy(new HostArray(host.memory(), inArray.slice(part)), piece);
                case Storage.From from -> from.source().read(shifted(part), piece);
                case Storage.To _, Storage.Resident _ ->
                    throw new Problem(
                            Problem.Kind.MEMORY,
                            "a result that a later statement reads is too large for the memory limit");
            }
            workspace.upload(piece.memory(), into, offset);
        });
    }

    void deliver(Storage from, Storage array, Machine.Workspace workspace) {
        if (array instanceof Storage.Host host && contiguousStart != null) {
            workspace.download(from, 0, host.memory().asSlice(contiguousStart, bytes));
            return;
        }
        HostCopies.forEachPiece(staging, (part, piece, offset) -> {
            workspace.download(from, offset, piece.memory());
            switch (array) {
                case Storage.Host host -> HostCopies.copy(piece, new HostArray(host.memory(), inArray.slice(part)));
                case Storage.To to -> to.sink().write(shifted(part), piece);
                case Storage.From _, Storage.Resident _ ->
                    throw new IllegalArgumentException("an output cannot be " + array);
            }
        });
    }

    private Box shifted(Box part) {
        return new Box(
                IntStream.range(0, part.origin().size())
                        .mapToObj(axis -> part.origin().get(axis) + box.origin().get(axis))
                        .toList(),
                part.shape());
    }
}
