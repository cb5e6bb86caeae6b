"""A Sinkhorn divergence as a loss in PyTorch. It moves a cloud of points onto a ring, and stores no matrix of distances."""

from typing import Any

import torch

import tailfold

softmin = tailfold.compile("""
    f[i] = -blur * (logsumexp(j: (g[j] - sum(d: (x[i, d] - y[j, d])^2)) / blur) - f32(log(len(y))))
""")


def transport(x: Any, y: Any, blur: float, steps: int) -> Any:
    """The entropic cost. Where the iteration has converged, its last step alone gives the gradient."""
    with torch.no_grad():
        f, g = 0 * x[:, 0], 0 * y[:, 0]
        for _ in range(steps):
            f, g = (f + softmin(x=x, y=y, g=g, blur=blur)) / 2, (g + softmin(x=y, y=x, g=f, blur=blur)) / 2
    return softmin(x=x, y=y.detach(), g=g, blur=blur).mean() + softmin(x=y, y=x.detach(), g=f, blur=blur).mean()


def divergence(x: Any, y: Any, blur: float = 0.1, steps: int = 40) -> Any:
    return transport(x, y, blur, steps) - (transport(x, x, blur, steps) + transport(y, y, blur, steps)) / 2


if __name__ == "__main__":
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(0)
    angles = torch.arange(300) * 2 * torch.pi / 300
    ring = torch.stack([2 + angles.cos(), 1 + angles.sin()], 1)
    points = torch.rand(200, 2, requires_grad=True)
    descent = torch.optim.SGD([points], lr=0.4 * len(points))
    for _ in range(15):
        descent.zero_grad()
        divergence(points, ring).backward()
        descent.step()
    centre = points.mean(0)
    radius = (points - centre).norm(dim=1).mean()
    print(f"The points now lie at a radius of {radius:.1f} about ({centre[0]:.1f}, {centre[1]:.1f}).")
