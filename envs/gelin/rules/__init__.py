"""Green Poker's rules, as kernels over one row. `docs/gelin.md` has them in words."""
