"""An agent's opinion: hints, the marks on a record, and what a marked move cost."""
