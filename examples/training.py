"""A small training loop, whose kernels always run in one proportion:

    joules profile --gpu-kernels -- python3 training.py
"""
import time

import torch  # type: ignore[import]


def main() -> None:
    width = 4096
    layers = torch.nn.Linear(width, width), torch.nn.ReLU(), torch.nn.Linear(width, width)
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    batch = torch.randn(1024, width, device="cuda")
    end = time.monotonic() + 8
    while time.monotonic() < end:
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(batch), batch)
        loss.backward()
        optimizer.step()
    print(f"loss {loss.item():.4f}")


if __name__ == "__main__":
    main()
