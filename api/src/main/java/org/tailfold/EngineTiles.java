package org.tailfold;

import java.util.List;
import org.tailfold.compiler.backend.Backend;
import org.tailfold.compiler.backend.Crew;
import org.tailfold.compiler.crew.Leader;
import org.tailfold.compiler.error.Problem;
import org.tailfold.tiles.TileInterface;

/** Found by its name in {@link TileInterface#get}. */
final class EngineTiles implements TileInterface {
    @Override
    public Engine leading(Crew crew, Options options) {
        return Engine.open(Device.cpu(), options, new InstalledBackends() {
            @Override
            public Backend open(Device device, Options same) {
                return new Leader(List.of(super.open(device, same)), crew);
            }
        });
    }

    @Override
    public Crew.Member memberOf(Engine engine) {
        return engine.home().backend().asMember().orElseThrow();
    }

    @Override
    public Device alongBus(Device gpu) {
        return new Device(gpu.kind(), new InstalledBackends().list(gpu.kind()).numberAlongBus(gpu.number()));
    }

    @Override
    public TailfoldException exceptionFor(Problem problem) {
        return Diagnosis.exceptionFor(problem);
    }
}
