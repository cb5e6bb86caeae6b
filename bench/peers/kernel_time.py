"""The time that a peer's kernels spend on the GPU, which is what Tailfold's own figures cover."""

from collections.abc import Callable

import torch


def kernel_seconds(synchronised_call: Callable[[], object], calls: int = 3) -> float:
    """For one call; 0 if the profiler saw no kernel."""
    with torch.profiler.profile(
        activities=[torch.profiler.ProfilerActivity.CUDA]
    ) as trace:
        for _ in range(calls):
            synchronised_call()
    on_device = [
        event
        for event in trace.events()
        if event.device_type == torch.autograd.DeviceType.CUDA
    ]
    micros: float = sum(
        event.device_time_total for event in on_device if not event.is_user_annotation
    )
    return micros * 1e-6 / calls
