"""timer.py FRAMES: synthetic frames of three hidden actions, two of which end by their age."""

import math
import random
import sys


def leaving(action: int, age: int, x: float) -> float:
    if action == 0:
        return 1 / (1 + math.exp((1.5 - x) / 0.1))
    if action == 1:
        return 1 / (1 + math.exp((30 - age) / 3))
    return -math.expm1(-0.3 * age**-0.6 * 2**x)


def main() -> None:
    random.seed(1)
    print("trial,x,noise,y")
    x, action, age = 0.0, 0, 0
    for frame in range(int(sys.argv[1])):
        x = 0.9 * x + random.gauss(0, 0.436)
        if frame % 2000 == 0:
            action, age = 0, 0
        elif random.random() < leaving(action, age, x):
            action, age = (action + 1) % 3, 0
        age += 1
        y = random.gauss(2.5 * action, 1)
        print(f"{frame // 2000},{x:.3f},{random.random():.3f},{y:.3f}")


if __name__ == "__main__":
    main()
