"""An agent's opinion: hints, the review of a record, and the sentences that tell them."""
