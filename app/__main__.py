"""For `python -m paizhuo.app`, which is the form that `torchrun -m` takes."""

from .cli import main

main()
