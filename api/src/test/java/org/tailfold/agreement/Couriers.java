package org.tailfold.agreement;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.tailfold.compiler.backend.Crew;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Round;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Tile;
import org.tailfold.compiler.crew.Packing;
import org.tailfold.compiler.crew.RemoteHand;

/** A crew that shares nothing with its leader but bytes, as a cluster's does. It cuts all work, and takes tiles backwards. */
record Couriers(List<Crew.Member> members, AtomicInteger tilesRun) implements Crew {
    @Override
    public String name() {
        return "couriers";
    }

    @Override
    public Executable.Work tileWork() {
        return members.getFirst().tileWork();
    }

    @Override
    public double tilesFor(Executable.Work work) {
        return 3;
    }

    @Override
    public Shift open(Round round, List<Operand> operands) {
        Map<Integer, Storage> read = new HashMap<>();
        for (int number = 0; number < operands.size(); number++) {
            if (operands.get(number).use() == Operand.Use.READ) {
                List<byte[]> chunks = new ArrayList<>();
                Packing.pack(operands.get(number).array(), chunks::add);
                read.put(number, Packing.unpack(operands.get(number).layout(), chunks.iterator(), Arena.ofAuto()));
            }
        }
        List<RemoteHand> hands = members.stream()
                .map(member -> new RemoteHand(member, copyOf(round), operands.size(), read))
                .toList();
        return new Shift() {
            @Override
            public boolean run(List<Tile> tiles, Taker taker, Monitor monitor) {
                return tiles.reversed().stream().allMatch(tile -> {
                    RemoteHand hand = hands.get(tilesRun.getAndIncrement() % hands.size());
                    return taker.take(tile, copyOf(hand.run(tile, monitor)).deliver(operands));
                });
            }

            @Override
            public void close() {
                hands.forEach(RemoteHand::close);
            }
        };
    }

    @SuppressWarnings("unchecked")
    private static <T extends Serializable> T copyOf(T value) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(value);
            }
            return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        } catch (IOException | ClassNotFoundException failure) {
            throw new AssertionError(failure);
        }
    }
}
