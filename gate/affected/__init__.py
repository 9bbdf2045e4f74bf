"""Which cases a change can affect. A case is skipped on the user's word or on a proof; in doubt, it is measured."""
